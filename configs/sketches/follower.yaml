# A script that sees all of Craft and follows each sketch. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.datamodules.craft.SketchFollower
data:
  class_path: lit_rl.datamodules.craft.SketchData
