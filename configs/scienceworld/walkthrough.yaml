# The gold paths of ScienceWorld. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.acting.WalkthroughActor
data:
  class_path: lit_rl.datamodules.java.ScienceWorldData
