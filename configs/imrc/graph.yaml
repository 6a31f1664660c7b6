# imrc/fast with a graph of the words that were read together.
extends: imrc/fast
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.CoOccurrence
