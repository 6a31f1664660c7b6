# UCB1 on bandits, tuned for 10 pulls. For `lit-rl test -c`.
# At 100 pulls, validation tasks chose a weight of 0.2.
extends: _10-pulls.yaml
model:
  class_path: lit_rl.agents.ScriptedAgent
  init_args:
    policy:
      class_path: lit_rl.datamodules.control.UCB1
      init_args: {weight: 0.15}
