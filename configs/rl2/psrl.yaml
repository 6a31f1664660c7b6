# Posterior sampling on tabular MDPs. For `lit-rl test -c`.
extends: _mdps.yaml
model:
  class_path: lit_rl.agents.ScriptedAgent
  init_args:
    policy:
      class_path: lit_rl.datamodules.control.PSRL
