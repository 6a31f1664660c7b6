# zoo:imrc/scratch with a pretrained reader in the place of its own. For `lit-rl test -c`.
ckpt_path: zoo:imrc/scratch
model:
  init_args:
    answerer:
      class_path: lit_rl.modules.PretrainedReader
      init_args: {name: distilbert/distilbert-base-cased-distilled-squad}
