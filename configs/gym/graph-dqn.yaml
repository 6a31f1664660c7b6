# Q-learning on the graph of an updater that learns info["seen_graph"]: add --data.env module.Class.
seed_everything: 0
trainer:
  max_epochs: 3
  gradient_clip_val: 5.0
collector:
  episodes: 32
  steps_per_update: 8
  warmup_steps: 1000
  updates_per_epoch: 400
model:
  class_path: lit_rl.agents.GraphDQN
  init_args:
    graph_updater:
      class_path: lit_rl.modules.EdgeClassifier
      init_args: {width: 32, hide_names: 0.2, compass: true}
    command_generator:
      class_path: lit_rl.modules.GraphScorer
      init_args: {layers: 1, rounds: 1, read_goal: true}
    score_graphs: false  # So that the environment of a test need not give a graph.
    adder:
      class_path: lit_rl.replay.NStepAdder
      init_args: {gamma: 0.9, n: 3, stop_at_exploration: true}
    buffer:
      class_path: lit_rl.replay.PrioritizedBuffer
      init_args: {capacity: 100000}
    epsilon: {start: 1.0, end: 0.1, updates: 600}
    learning_rate: {start: 0.004, end: 0.0002, updates: 600, delay: 600}
    batch_size: 64
    double: true
data:
  class_path: lit_rl.datamodules.gym.GymData
