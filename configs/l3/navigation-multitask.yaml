# The Multitask baseline on treasure hunts: a vector for each training task, and no language.
extends: navigation.yaml
model:
  init_args:
    concept: task
