# Random actions in any Gymnasium environment. For `lit-rl test -c`.
extends: _base.yaml
model:
  class_path: lit_rl.agents.ScriptedAgent
  init_args: {policy: lit_rl.datamodules.control.RandomPlayer}
