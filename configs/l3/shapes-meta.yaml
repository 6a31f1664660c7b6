# The Meta baseline on ShapeWorld: no language.
extends: shapes.yaml
model:
  init_args:
    concept: examples
