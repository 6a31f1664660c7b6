# As cooking/seen-graph, but with no graph: what the admissible list gives away by itself.
extends: cooking/seen-graph
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
