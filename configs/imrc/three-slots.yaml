# imrc/short with three sentences in memory.
extends: imrc/short
data:
  init_args: {memory: 3}
