# GATA-GTP: the text, and the graph of a frozen generator of graph commands.
extends: cooking/paper-tr-dqn
model:
  init_args:
    graph_updater:
      class_path: lit_rl.agents.TrainedUpdater
      init_args: {ckpt_path: "zoo:cooking/updater-commands"}
    command_generator:
      init_args: {graph: discrete}
