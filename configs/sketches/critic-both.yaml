# An ablation: whole returns, and a critic of the state for each task, as in the paper.
extends: quick.yaml
model:
  init_args:
    critic: {by_stage: false}
    gae_lambda: 1.0
