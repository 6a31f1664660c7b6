# Random admissible commands in your own environment. For `lit-rl test -c`, with --data.env.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.acting.RandomActor
data:
  class_path: lit_rl.datamodules.gym.GymData
