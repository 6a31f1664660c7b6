# zoo:cooking/agent, trained on with no admissible list: it composes its own commands.
extends: cooking/hard
init_from: zoo:cooking/agent
trainer: {max_epochs: 4}
model:
  init_args:
    command_generator:
      class_path: lit_rl.modules.Composer
      init_args:
        width: 32
        rounds: 1
        templates:
          - inventory
          - prepare meal
          - go _
          - examine _
          - open _
          - close _
          - take _
          - drop _
          - eat _
          - cook _ with _
          - slice _ with _
          - dice _ with _
          - chop _ with _
    adder:
      init_args:
        gamma: 0.85
        rewards: {score: 1.0, won: 2.0, lost: -0.5, discovery: 0.3, repeat: -0.1}
    epsilon: {start: 0.5, updates: 1000}
    learning_rate: {start: 0.002, updates: 6000, delay: 2000}
