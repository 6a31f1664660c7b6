# An ablation: all tasks are always as likely.
extends: quick.yaml
data:
  init_args:
    curriculum: {by_length: false, by_success: false}
