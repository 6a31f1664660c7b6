# The ranker for users' own tables: WikiTableQuestions, with everyday questions of our own.
extends: mapo/wtq-ranker
trainer: {max_epochs: 2}
collector: {updates_per_epoch: 3500}
model:
  init_args:
    sizes: {embedding: 64, width: 96, dropout: 0.3, word_dropout: 0.1}
    learning_rate: {start: 0.003, end: 0.00005, updates: 6000, delay: 1000}
data:
  init_args: {generated: 5000, written: true}
