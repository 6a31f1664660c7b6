# Priority queue training for one core: 32 ops, a high learning rate, and new starts when stuck.
extends: brain-coder/paper-pqt
collector:
  budget: 1000000
model:
  init_args: {entropy_programs: 4, learning_rate: 3.0e-3, patience: 100000}
data:
  init_args: {length: 32}
