# QA-DQN at the paper's size and settings. Too slow for a CPU: see imrc/small-paper.
seed_everything: 0
trainer:
  max_epochs: 1000
  gradient_clip_val: 5.0
collector:
  episodes: 20
  steps_per_update: 40
  warmup_steps: 20000  # About the paper's 5,000 episodes, which random play ends after 4 steps.
  updates_per_epoch: 1000
model:
  class_path: lit_rl.agents.QuestionDQN
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
    command_generator:
      class_path: lit_rl.modules.QuerySlots
      init_args:
        rainbow: {dueling: true, noisy: true}
    answerer:
      class_path: lit_rl.modules.QaNetReader
    answers: {capacity: 500000, batch_size: 32, needs: sufficient_information, favoured: 0.5}
    adder:
      class_path: lit_rl.replay.NStepAdder
      init_args:
        gamma: 0.9
        n: 3
        every_length: true
        rewards: {sufficient_information: 1.0}
        mark: sufficient_information
    buffer:
      class_path: lit_rl.replay.TwoPoolBuffer
      init_args: {capacity: 500000, fraction: 0.5, column: mark}
    epsilon: 0.0  # The noise explores.
    learning_rate: 0.00025
    batch_size: 32
    target_rate: 1.0
    target_episodes: 1000
    judge_target: false
    double: true
data:
  class_path: lit_rl.datamodules.imrc.ImrcData
  init_args: {memory: 3}
