# Random valid tokens on WikiTableQuestions. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.acting.RandomTokenActor
data:
  class_path: lit_rl.datamodules.tables.TableData
