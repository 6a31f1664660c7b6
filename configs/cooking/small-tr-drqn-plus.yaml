# A narrow copy of cooking/paper-tr-drqn-plus.
extends: [cooking/paper-tr-drqn-plus, _small.yaml]
model:
  init_args:
    batch_size: 12  # Windows.
