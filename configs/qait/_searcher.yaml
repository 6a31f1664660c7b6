# Our agent: a learned graph, a searcher and an answerer, on endless fresh worlds.
seed_everything: 0
trainer:
  max_epochs: 2
  gradient_clip_val: 5.0
collector:
  episodes: 64
  steps_per_update: 24
  warmup_steps: 1000
  updates_per_epoch: 1000
model:
  class_path: lit_rl.agents.QuestionDQN
  init_args:
    graph_updater:
      class_path: lit_rl.agents.TrainedUpdater
      init_args: {ckpt_path: "zoo:qait/updater"}
    command_generator:
      class_path: lit_rl.modules.Searcher
      init_args:
        verbs: [go, open, inventory, wait]
    answerer:
      class_path: lit_rl.modules.GraphAnswerer
    answers: {batch_size: 16}
    adder:
      class_path: lit_rl.replay.NStepAdder
      init_args:
        gamma: 0.85
        n: 3
        stop_at_exploration: true
        rewards: {settled: 1.0, guessed: -1.0, evidence: 1.0, discovery: 0.1, repeat: -0.05, idle: -0.1}
    buffer:
      class_path: lit_rl.replay.PrioritizedBuffer
      init_args: {capacity: 200000, exponent: 0.6, importance_exponent: 0.3, floor: 0.01}
    epsilon: {start: 1.0, end: 0.1, updates: 600}
    learning_rate: {start: 0.004, end: 0.0001, updates: 1400, delay: 600}
    batch_size: 64
    target_rate: 0.05
data:
  class_path: lit_rl.datamodules.qait.QaitData
