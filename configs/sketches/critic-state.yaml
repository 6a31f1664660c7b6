# An ablation: one critic of the state for all tasks.
extends: _base.yaml
model:
  init_args:
    critic: {by_task: false, by_stage: false}
