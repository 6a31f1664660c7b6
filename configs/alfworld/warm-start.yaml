# A little behaviour cloning, from which alfworld/finetune compares learners.
extends: alfworld/imitation
trainer:
  max_epochs: 1
collector:
  updates_per_epoch: 50
model:
  init_args:
    learning_rate: 0.004
