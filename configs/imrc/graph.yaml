# imrc/short with a graph of the words that were read together.
extends: imrc/short
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.CoOccurrence
