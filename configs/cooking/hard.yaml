# Our best agent: from text and the admissible list, on games of every setting (textworld extra).
extends: cooking/quick
trainer:
  max_epochs: 12
collector: {episodes: 64, steps_per_update: 16, warmup_steps: 2000, updates_per_epoch: 2000}
model:
  init_args:
    command_generator:
      init_args:
        rounds: 1
        add_commands: [inventory, prepare meal, eat meal]
        ignore_commands: look|examine (?!cookbook).*|(put|insert|close) .*
        at_hand: true
    adder:
      init_args:
        gamma: 0.85
        rewards: {score: 1.0, won: 1.0, lost: -0.5, discovery: 0.3, repeat: -0.1}
    buffer:
      init_args: {capacity: 200000}
    epsilon: {start: 1.0, end: 0.05, updates: 2000}
    learning_rate: {start: 0.004, end: 0.0001, updates: 17000, delay: 7000}
data:
  init_args:
    # Small games teach each skill where it is quick to find, and the large ones join them up.
    levels:
      - any
      - 4
      - recipe5+take5+go1+open+cook+cut+drop
      - recipe4+take4+go12+open+cook+cut+drop
      - recipe5+take3+go12+open+drop
      - recipe5+take5+go12+open+cook+cut+drop
    recipes: mixed
    older: 0.15
    train_tasks: 800
    train: {textworld: 250}  # Only these games can start with more in hand than the limit.
    valid_tasks: 20
    test_tasks: 20
    train_max_steps: 100
