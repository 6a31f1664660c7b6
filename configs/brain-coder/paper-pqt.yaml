# Priority queue training, as published: 20 million programs of 100 ops.
extends: _base.yaml
trainer:
  gradient_clip_val: 50.0
model:
  class_path: lit_rl.agents.PolicyCoder
  init_args: {policy_weight: 0.0, queue_weight: 200.0, entropy_weight: 0.01, learning_rate: 1.0e-4}
