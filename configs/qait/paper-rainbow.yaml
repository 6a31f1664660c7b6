# QA-DQN with Rainbow, at the paper's size.
extends: qait/paper-double
model:
  init_args:
    command_generator:
      init_args:
        rainbow: {dueling: true, noisy: true, atoms: 51, low: -10.0, high: 10.0}
    adder:
      init_args: {n: 3, every_length: true}
    epsilon: 0.0  # The noise explores.
