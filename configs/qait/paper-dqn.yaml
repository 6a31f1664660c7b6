# QA-DQN at the paper's size and settings. It takes days: see qait/small-dqn.
seed_everything: 0
trainer:
  max_epochs: 200
  gradient_clip_val: 5.0
collector:
  episodes: 1
  steps_per_update: 20
  warmup_steps: 5000  # About the paper's 1,000 episodes, which random play ends after 5 steps.
  updates_per_epoch: 2500
model:
  class_path: lit_rl.agents.QuestionDQN
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
    command_generator:
      class_path: lit_rl.modules.QuestionSlots
      init_args:
        sizes: {as_published: true}
    answerer:
      class_path: lit_rl.modules.PointerAnswerer
    information_weight: 1.0
    # The answerer learns only from episodes with some sufficient information.
    answers: {capacity: 500000, batch_size: 64, needs: sufficient_information}
    adder:
      class_path: lit_rl.replay.NStepAdder
      init_args:
        gamma: 0.9
        rewards: {sufficient_information: 1.0, novelty: 0.1, valid: 0.0}
        mark: settled
    buffer:
      class_path: lit_rl.replay.TwoPoolBuffer
      init_args: {capacity: 500000, fraction: 0.5, column: mark}
    epsilon: {start: 1.0, end: 0.1, episodes: 100000}
    learning_rate: 0.00025
    batch_size: 64
    target_rate: 1.0
    target_episodes: 1000
    judge_target: false
data:
  class_path: lit_rl.datamodules.qait.QaitData
  init_args: {questions: location, mode: faithful, map: fixed, train_tasks: 500}
