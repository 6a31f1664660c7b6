# Policy gradient for one core: 32 ops, and ten times the learning rate.
extends: brain-coder/paper-pg
collector:
  budget: 1000000
model:
  init_args: {learning_rate: 1.0e-3}
data:
  init_args: {length: 32}
