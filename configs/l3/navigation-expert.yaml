# The scripted expert on treasure hunts, an episode a task. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy: {class_path: lit_rl.datamodules.described.Expert}
data:
  class_path: lit_rl.datamodules.navigation.NavigationData
  init_args: {test_tasks: 2000}
