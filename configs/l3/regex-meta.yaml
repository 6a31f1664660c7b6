# The Meta baseline on string editing: no language.
extends: regex.yaml
model:
  init_args:
    concept: examples
