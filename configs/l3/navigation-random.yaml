# Random actions on treasure hunts, an episode a task. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ScriptedAgent
  init_args:
    policy: {class_path: lit_rl.datamodules.control.RandomPlayer}
data:
  class_path: lit_rl.datamodules.navigation.NavigationData
  init_args: {test_tasks: 2000}
