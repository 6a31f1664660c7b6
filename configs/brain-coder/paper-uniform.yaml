# Uniformly random programs: the baseline that learns nothing.
extends: _base.yaml
collector:
  episodes: 1000
model:
  class_path: lit_rl.agents.UniformCoder
