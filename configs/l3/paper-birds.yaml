# The published networks for image features, on birds.
extends: _paper.yaml
trainer:
  max_epochs: 30
model:
  init_args:
    encoder:
      class_path: lit_rl.modules.descriptions.ImageEncoder
      init_args:
        perception: {class_path: lit_rl.modules.descriptions.FeatureMlp}
    proposer:
      class_path: lit_rl.modules.descriptions.Proposer
      init_args: {width: 512, embedding: 512, reminded: false}
    interpreter:
      class_path: lit_rl.modules.descriptions.ImageClassifier
      init_args:
        perception: {class_path: lit_rl.modules.descriptions.FeatureMlp}
        hidden: 512
        embedding: 512
        contrast: 0.0
    candidates: 5
    learning_rate: 0.0001
data:
  class_path: lit_rl.datamodules.birds.BirdData
