# An ablation: all tasks from the start, and the harder ones more often.
extends: quick.yaml
data:
  init_args:
    curriculum: {by_length: false}
