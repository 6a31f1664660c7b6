# An ablation: longer sketches wait their turn, and admitted tasks are as likely.
extends: quick.yaml
data:
  init_args:
    curriculum: {by_success: false}
