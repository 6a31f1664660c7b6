# Leaves each word as it is. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy: {class_path: lit_rl.datamodules.described.BlindAnswers}
data:
  class_path: lit_rl.datamodules.strings.StringData
