# The Multitask baseline on ShapeWorld: a vector for each training task, searched and then tuned.
extends: shapes.yaml
model:
  init_args:
    concept: task
    tuning_steps: 10
