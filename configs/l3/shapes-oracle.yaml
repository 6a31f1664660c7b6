# Is given each task's true description, on ShapeWorld.
extends: shapes.yaml
model:
  init_args:
    concept: true_description
