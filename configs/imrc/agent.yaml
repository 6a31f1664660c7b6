# zoo:imrc/scratch, trained on to search longer texts, and to decline where they do not answer.
extends: imrc/scratch
init_from: zoo:imrc/scratch
trainer: {max_epochs: 5}
collector: {episodes: 256, steps_per_update: 72, warmup_steps: 20000, updates_per_epoch: 2000}
model:
  init_args:
    command_generator:
      init_args: {consults: true}
    answerer:
      init_args: {declines: true}
    answers: {capacity: 200000, batch_size: 56}
    adder:
      init_args:
        gamma: 0.985
        rewards: {sufficient_information: 1.0, new_text: 0.004}
    buffer:
      init_args: {capacity: 150000}
    epsilon: {start: 0.15, end: 0.03, updates: 6000}
    learning_rate: {start: 0.002, end: 0.00003, updates: 7000, delay: 3000}
    batch_size: 96
    decline_odds: 3.0
data:
  init_args: {distracted: 0.45, unanswerable: true, removed: 0.22, altered: 0.1, valid_tasks: 1000}
