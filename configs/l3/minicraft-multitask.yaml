# The Multitask baseline on Minicraft: a vector for each training task, and no language.
extends: minicraft.yaml
model:
  init_args:
    concept: task
