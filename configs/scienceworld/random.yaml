# Random admissible commands in ScienceWorld. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.acting.RandomActor
data:
  class_path: lit_rl.datamodules.java.ScienceWorldData
