# The general agent by DAgger, composing its commands without the admissible list.
extends: alfworld/imitation
model:
  init_args:
    command_generator:
      class_path: lit_rl.modules.MentionScorer
      init_args:
        listed: false
