# Our graph updater, taught on random play in QAit's houses.
seed_everything: 0
trainer:
  max_epochs: 2
  gradient_clip_val: 5.0
collector:
  episodes: 32
  steps_per_update: 32
  warmup_steps: 4000
  updates_per_epoch: 1500
model:
  class_path: lit_rl.agents.UpdaterTrainer
  init_args:
    graph_updater:
      class_path: lit_rl.modules.EdgeClassifier
      init_args: {width: 40, hide_names: 0.05, compass: true}
    player:
      class_path: lit_rl.datamodules.qait.Wanderer
      init_args: {stop: 0.0, walk: 0.2, admissible: 0.7}
    buffer:
      class_path: lit_rl.replay.PrioritizedBuffer
      init_args: {capacity: 50000, exponent: 0.5, importance_exponent: 0.5, floor: 0.003}
    learning_rate: {start: 0.005, end: 0.00002, updates: 2200, delay: 800}
    batch_size: 32
data:
  class_path: lit_rl.datamodules.qait.QaitData
  init_args:
    questions: [location, existence, attribute]
    wordings: plain  # An agent's topic reader rewords the opening before the updater reads it.
    valid_tasks: 20
    test_tasks: 100
