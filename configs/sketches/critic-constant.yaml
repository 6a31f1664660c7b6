# An ablation: the critic is one constant.
extends: _base.yaml
model:
  init_args:
    critic: {by_state: false, by_task: false, by_stage: false}
