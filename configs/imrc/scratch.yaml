# Our agent on SQuAD, with a reader that is trained from scratch.
extends: imrc/short
trainer: {max_epochs: 6}
collector: {steps_per_update: 64, updates_per_epoch: 1500}
model:
  init_args:
    answerer:
      init_args: {width: 64, vocabulary: 8000, dropout: 0.1}
    answers: {batch_size: 40}
    epsilon: {end: 0.05, updates: 3000}
    learning_rate: {start: 0.004, end: 0.00005, updates: 6000, delay: 3000}
data:
  init_args: {distractors: 8, distracted: 0.1}  # Users' documents are longer than a paragraph.
