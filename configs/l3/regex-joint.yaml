# The Meta+Joint baseline on string editing: language only as a training loss.
extends: regex-meta.yaml
model:
  init_args:
    joint: true
