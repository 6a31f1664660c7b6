# One agent for all three kinds of question. Experiments are hardest to learn, so they come first.
extends: qait/attribute
init_from: zoo:qait/attribute
trainer: {max_epochs: 3}
collector: {updates_per_epoch: 1600}
model:
  init_args:
    epsilon: {start: 0.15, end: 0.05, updates: 3000, delay: 0}
    learning_rate: {start: 0.002, end: 0.00005, updates: 3600, delay: 1200}
data:
  init_args:
    questions: [location, existence, attribute]
    train_rooms: null
    train_max_steps: null
    valid_tasks: 200
