# Our graph updater, taught on built-in and real TextWorld prose of every setting (textworld extra).
seed_everything: 0
trainer:
  max_epochs: 4
  gradient_clip_val: 5.0
collector:
  episodes: 96
  steps_per_update: 20
  warmup_steps: 4000
  updates_per_epoch: 2800
model:
  class_path: lit_rl.agents.UpdaterTrainer
  init_args:
    graph_updater:
      class_path: lit_rl.modules.EdgeClassifier
      init_args: {width: 56, hide_names: 0.1}
    player:
      class_path: lit_rl.acting.Demonstrator
      init_args: {finish: 0.3, mistakes: 0.3}
    buffer:
      class_path: lit_rl.replay.PrioritizedBuffer
      init_args: {capacity: 50000, exponent: 0.5, importance_exponent: 0.5, floor: 0.003}
    learning_rate: {start: 0.005, end: 0.00002, updates: 8700, delay: 2500}
    batch_size: 32
data:
  class_path: lit_rl.datamodules.cooking.CookingData
  init_args:
    levels:
      - any
      - 4
      - recipe5+take5+go12+open+cook+cut+drop
      - recipe2+take1+go1+cook+drop  # Hands are soon full here, and `take` fails.
      - recipe2+take2+go1+open+cut+drop
    older: 0.4
    recipes: mixed
    readings: 13000
    train_tasks: 300
    # With any preparation, or it would learn by heart what each food can need.
    train: {foods: train-any, textworld: 300}
    valid_tasks: 5
    valid: {textworld: 8}
    test_tasks: 25
    train_max_steps: 60
