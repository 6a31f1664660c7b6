# An ablation: longer sketches wait their turn, and admitted tasks are as likely.
extends: _base.yaml
data:
  init_args:
    curriculum: {by_success: false}
