# Priority queue training writes HELLO, mostly within seconds.
extends: brain-coder/pqt
collector:
  updates_per_epoch: 500
data:
  init_args: {task: print-hello}
