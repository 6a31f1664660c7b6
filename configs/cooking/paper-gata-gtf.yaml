# GATA-GTF: the text, and the engine's full graph.
extends: cooking/paper-tr-dqn
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.FullGraph
    command_generator:
      init_args: {graph: discrete}
