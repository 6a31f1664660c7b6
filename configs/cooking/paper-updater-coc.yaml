# GATA's continuous updater, pretrained by contrastive classification, as published.
extends: cooking/paper-updater-og
collector: {episodes: 64, steps_per_update: 320}
model:
  init_args:
    graph_updater:
      init_args: {objective: contrast}
    batch_size: 64
