# The Meta+Joint baseline on ShapeWorld: language only as a training loss.
extends: shapes-meta.yaml
model:
  init_args:
    joint: true
