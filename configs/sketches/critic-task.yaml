# An ablation: each task's critic is a constant.
extends: critic-both.yaml
model:
  init_args:
    critic: {by_state: false}
