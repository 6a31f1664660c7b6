# L3 on ShapeWorld, from pixels.
extends: _images.yaml
model:
  init_args:
    encoder:
      class_path: lit_rl.modules.descriptions.ImageEncoder
      init_args:
        perception: {class_path: lit_rl.modules.descriptions.BlobPairs}
        detectors: 256
    interpreter:
      class_path: lit_rl.modules.descriptions.ImageClassifier
      init_args:
        perception: {class_path: lit_rl.modules.descriptions.BlobPairs}
data:
  class_path: lit_rl.datamodules.shapeworld.ShapeData
