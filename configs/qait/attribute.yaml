# What is this made-up thing like? Our agent, which finds out by experiment.
extends: _searcher.yaml
trainer: {max_epochs: 5}
collector: {steps_per_update: 40, updates_per_epoch: 2000}
model:
  init_args:
    command_generator:
      init_args:
        verbs: [go, open, inventory, wait, close, take, eat, drink, slice, cook, put, insert]
        width: 40
    adder:
      init_args:
        # Picking things up pays a little, so that a knife and a carrot are at times both in hand.
        rewards:
          {score: 0.5, settled: 1.0, guessed: -0.75, evidence: 1.5,
           discovery: 0.05, repeat: -0.05, idle: -0.05, pickup: 0.08}
    buffer:
      init_args: {exponent: 0.8}
    epsilon: {start: 0.3, end: 0.1, updates: 4000, delay: 5000}
    learning_rate: {start: 0.004, end: 0.0001, updates: 5500, delay: 4500}
data:
  init_args:
    questions: attribute
    train_rooms: [2, 7]  # Experiments are found sooner where all that they need is near.
    train_max_steps: 30
    valid_tasks: 300
