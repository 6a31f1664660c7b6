# Policy gradient and priority queue training together, with the settings of brain-coder/pqt.
extends: brain-coder/pqt
model:
  init_args: {policy_weight: 1.0, queue_weight: 50.0, entropy_programs: null}
