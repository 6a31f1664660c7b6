# The published networks on ShapeWorld, with their encoder of pixels.
extends: paper-birds.yaml
trainer:
  max_epochs: 36
model:
  init_args:
    encoder:
      init_args:
        perception: {class_path: lit_rl.modules.descriptions.Convolutions}
    interpreter:
      init_args:
        perception: {class_path: lit_rl.modules.descriptions.Convolutions}
    candidates: 10
data:
  class_path: lit_rl.datamodules.shapeworld.ShapeData
