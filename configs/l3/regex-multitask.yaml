# The Multitask baseline on string editing: a vector for each training task, searched and then tuned.
extends: regex.yaml
model:
  init_args:
    concept: task
    tuning_steps: 10
