# Random actions in any family of tasks. For `lit-rl test -c`.
extends: _10-pulls.yaml
model:
  class_path: lit_rl.agents.ScriptedAgent
  init_args:
    policy:
      class_path: lit_rl.datamodules.control.RandomPlayer
