# Policy gradient and priority queue training together, as published.
extends: brain-coder/paper-pqt
model:
  init_args: {policy_weight: 1.0, queue_weight: 50.0, entropy_weight: 0.01}
