# The standard error of a test score is about 0.2.
data:
  class_path: lit_rl.datamodules.control.TrialData
  init_args:
    family:
      class_path: lit_rl.datamodules.control.TabularMdps
    episodes: 10
    valid_tasks: 4000
    test_tasks: 20000
