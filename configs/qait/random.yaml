# Random commands, stopping one time in ten, then a random answer. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.datamodules.qait.Wanderer
data:
  class_path: lit_rl.datamodules.qait.QaitData
  init_args:
    questions: [location, existence, attribute]
