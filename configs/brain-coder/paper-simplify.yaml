# The published search for a short program: 500 million programs, which takes days.
extends: brain-coder/paper-pqt
collector:
  budget: 500000000
model:
  init_args:
    policy_weight: 1.0
    queue_weight: 0.5
    entropy_weight: 0.05
    variable_length: true
    stop_on_success: false
data:
  init_args: {simplify: true}
