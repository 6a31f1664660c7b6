# zoo:imrc/scratch, trained on to search longer texts, and to decline where they do not answer.
extends: imrc/scratch
init_from: zoo:imrc/scratch
trainer: {max_epochs: 5}
collector: {episodes: 256, steps_per_update: 80, warmup_steps: 20000, updates_per_epoch: 1500}
model:
  init_args:
    command_generator:
      init_args: {consults: true}
    answerer:
      init_args: {declines: true}
    answers: {capacity: 200000, batch_size: 48}
    adder:
      init_args:
        gamma: 0.993
        rewards: {sufficient_information: 1.0}
        needs: answerable  # Where there is no answer, no search is better than another.
    buffer:
      init_args: {capacity: 100000}
    epsilon: {start: 0.15, end: 0.04, updates: 5000}
    learning_rate: {start: 0.0015, end: 0.00002, updates: 6000, delay: 1500}
    batch_size: 96
    decline_odds: 3.3
data:
  init_args: {distracted: 0.45, unanswerable: true, removed: 0.22, altered: 0.1, valid_tasks: 1000}
