# The control for rl2/quick: no recurrent state, and no previous action or reward.
extends: rl2/quick
model:
  init_args:
    network:
      class_path: lit_rl.modules.Mlp
      init_args: {hidden: [24]}
data:
  init_args: {feedback: false}
