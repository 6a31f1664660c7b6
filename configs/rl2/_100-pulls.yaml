# The standard error of a test score is about 0.1.
data:
  class_path: lit_rl.datamodules.control.TrialData
  init_args:
    family:
      class_path: lit_rl.datamodules.control.Bandits
      init_args: {arms: 10}
    episodes: 100
    valid_tasks: 4000
    test_tasks: 10000
