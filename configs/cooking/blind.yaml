# As cooking/quick, but with no graph: what the admissible list gives away by itself.
extends: cooking/quick
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
