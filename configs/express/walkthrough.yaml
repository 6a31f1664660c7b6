# The gold paths of TextWorldExpress. For `lit-rl test -c`, with --data.game.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.acting.WalkthroughActor
data:
  class_path: lit_rl.datamodules.java.ExpressData
