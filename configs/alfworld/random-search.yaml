# A script that searches the room in random order. For `lit-rl test -c`.
extends: alfworld/script
model:
  init_args:
    policy:
      init_args:
        prior: false
