# Tosses a coin for each image. For `lit-rl test -c`.
extends: regex-blind.yaml
data:
  class_path: lit_rl.datamodules.shapeworld.ShapeData
