# GATA-OG: train cooking/paper-updater-og, and add --model.graph_updater.ckpt_path.
extends: cooking/paper-tr-dqn
model:
  init_args:
    graph_updater:
      class_path: lit_rl.agents.TrainedUpdater
    command_generator:
      init_args: {graph: continuous}
