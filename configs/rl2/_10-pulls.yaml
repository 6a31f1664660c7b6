# The standard error of a test score is below 0.01.
data:
  class_path: lit_rl.datamodules.control.TrialData
  init_args:
    family:
      class_path: lit_rl.datamodules.control.Bandits
      init_args: {arms: 5}
    episodes: 10
    valid_tasks: 10000
    test_tasks: 60000
