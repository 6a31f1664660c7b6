# An ablation: each task's critic is a constant.
extends: _base.yaml
model:
  init_args:
    critic: {by_state: false, by_stage: false}
