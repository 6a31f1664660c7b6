# Random actions in Craft. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.datamodules.craft.RandomWalker
data:
  class_path: lit_rl.datamodules.craft.SketchData
