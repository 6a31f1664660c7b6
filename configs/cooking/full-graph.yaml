# As cooking/seen-graph, but given the whole state of the game: a ceiling for the graph.
extends: cooking/seen-graph
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.FullGraph
