# A narrow copy of cooking/paper-tr-drqn.
extends: [cooking/paper-tr-drqn, _small.yaml]
model:
  init_args:
    batch_size: 12  # Windows.
