# GATA's continuous updater, pretrained by observation generation, as published.
seed_everything: 0
trainer:
  max_epochs: 25  # About 300,000 episodes.
  gradient_clip_val: 5.0
collector:
  episodes: 48
  steps_per_update: 240  # Each step is learned from about once, soon after it was played.
  warmup_steps: 1000
  updates_per_epoch: 1000
model:
  class_path: lit_rl.agents.UpdaterTrainer
  init_args:
    graph_updater:
      class_path: lit_rl.modules.ContinuousUpdater
      init_args: {objective: generation, truncation: 5, sizes: {as_published: true}}
    player:
      class_path: lit_rl.acting.Demonstrator
      init_args:
        finish: 0.5
        ignore_commands: look|inventory|examine (?!cookbook).*
    buffer:
      class_path: lit_rl.replay.RingBuffer
      init_args: {capacity: 1000}
    optimizer: radam
    learning_rate: {start: 0.0, end: 0.0005, updates: 1000}
    batch_size: 48
data:
  class_path: lit_rl.datamodules.cooking.CookingData
  init_args:
    levels: [1, 2, 3, 4]
    train_tasks: 60
    train: {textworld: 200}
    valid_tasks: 2
    valid: {textworld: 8}
    test_tasks: 25
    train_max_steps: 30
    max_steps: 30
