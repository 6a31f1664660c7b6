# An ablation: one critic of the state for all tasks.
extends: critic-both.yaml
model:
  init_args:
    critic: {by_task: false}
