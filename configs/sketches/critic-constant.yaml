# An ablation: the critic is one constant.
extends: critic-both.yaml
model:
  init_args:
    critic: {by_state: false, by_task: false}
