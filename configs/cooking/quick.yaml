# The four levels of the GATA paper, mixed, from the text of built-in games.
extends: cooking/seen-graph
model:
  init_args:
    graph_updater:
      class_path: lit_rl.agents.TrainedUpdater
      init_args: {ckpt_path: "zoo:cooking/updater"}
