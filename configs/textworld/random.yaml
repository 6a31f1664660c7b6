# Random admissible commands in any TextWorld games. For `lit-rl test -c`, with --data.games.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.acting.RandomActor
data:
  class_path: lit_rl.datamodules.textworld.TextWorldData
