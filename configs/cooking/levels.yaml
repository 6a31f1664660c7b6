# As cooking/quick, on 100 real TextWorld games a level (textworld extra).
extends: cooking/quick
data:
  init_args:
    generator: textworld
    train: {count: 100, foods: train}
    valid: {count: 50, foods: train}  # As in the published set, which is the first 20.
