# A script that searches where things lay in the training games. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ScriptedAgent
  init_args:
    policy:
      class_path: lit_rl.datamodules.alfworld.SearchScript
data:
  class_path: lit_rl.datamodules.alfworld.AlfworldData
  init_args:
    counts: true
