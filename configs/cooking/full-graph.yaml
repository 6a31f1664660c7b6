# As cooking/quick, but given the whole state of the game: a ceiling for the graph.
extends: cooking/quick
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.FullGraph
