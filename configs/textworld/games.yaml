# Any TextWorld games of your own, on a budget that suits the real engine: add --data.games DIR.
extends: cooking/seen-graph
trainer:
  max_epochs: 6
collector:
  episodes: 8
  steps_per_update: 4
  warmup_steps: 400
  updates_per_epoch: 500
model:
  init_args:
    command_generator:
      init_args:
        layers: 1
    adder:
      init_args:
        gamma: 0.9
data:
  init_args:
    generator: null
