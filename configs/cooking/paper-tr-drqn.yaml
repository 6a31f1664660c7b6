# Tr-DRQN: Tr-DQN with a recurrent memory.
extends: cooking/paper-tr-dqn
model:
  init_args:
    command_generator:
      init_args: {recurrent: true}
    adder:
      class_path: lit_rl.replay.WindowAdder
      init_args: {gamma: 0.9, length: 8, burn_in: 4}
    buffer:
      init_args:
        buffer:
          init_args: {capacity: 500000}
