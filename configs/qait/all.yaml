# One agent for all three kinds of question.
extends: qait/attribute
trainer: {max_epochs: 9}
model:
  init_args:
    epsilon: {updates: 9000, delay: 8000}
    learning_rate: {updates: 11000, delay: 7000}
data:
  init_args:
    questions: [location, existence, attribute]
    valid_games: 200
