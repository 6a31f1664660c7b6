# What our RL² configs share. An update follows each round of trials.
seed_everything: 0
trainer:
  log_every_n_steps: 20
collector:
  episodes: 128
  steps_per_update: 0
  warmup_steps: 0
model:
  class_path: lit_rl.agents.PPO
  init_args:
    baseline:
      class_path: lit_rl.modules.ValueHead
      # With a low lambda the advantages lean on the baseline, and time alone explains most of a
      # trial's return. Without by_step, the baseline's errors drown what an action changed.
      init_args: {by_step: true}
    gae_lambda: 0.3
    passes: 1
    minibatch_size: 3200
