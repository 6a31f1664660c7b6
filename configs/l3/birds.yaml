# L3 on birds: CUB's features with --data.root, or else a stand-in.
extends: _images.yaml
collector:
  updates_per_epoch: 500
model:
  init_args:
    encoder:
      class_path: lit_rl.modules.descriptions.ImageEncoder
      init_args:
        perception:
          class_path: lit_rl.modules.descriptions.FeatureMlp
          init_args: {hidden: [], width: 128, dropout: 0.1}
    interpreter:
      class_path: lit_rl.modules.descriptions.ImageClassifier
      init_args:
        perception:
          class_path: lit_rl.modules.descriptions.FeatureMlp
          init_args: {hidden: [], width: 128, dropout: 0.1}
    candidates: 20
    learning_rate: {start: 0.002, delay: 500, updates: 1000}
data:
  class_path: lit_rl.datamodules.birds.BirdData
