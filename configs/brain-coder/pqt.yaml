# Priority queue training for one core: programs of 32 ops, and ten times the learning rate.
extends: brain-coder/paper-pqt
collector:
  budget: 2000000
model:
  init_args: {entropy_programs: 4, learning_rate: 1.0e-3}
data:
  init_args: {length: 32}
