# The Meta baseline on birds: no language.
extends: birds.yaml
model:
  init_args:
    concept: examples
