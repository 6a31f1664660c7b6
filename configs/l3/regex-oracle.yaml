# Is given each task's true description, on string editing.
extends: regex.yaml
model:
  init_args:
    concept: true_description
