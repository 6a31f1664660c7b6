# Our search for the shortest correct program. --model.start_from gives it one to shorten.
extends: brain-coder/archive
collector:
  budget: 5000000
model:
  init_args: {stop_on_success: false}
data:
  init_args: {length: 100, simplify: true}
