# Policy gradient, as published.
extends: brain-coder/paper-pqt
model:
  init_args: {policy_weight: 1.0, queue_weight: 0.0, entropy_weight: 0.05}
