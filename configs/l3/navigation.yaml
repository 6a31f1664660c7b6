# L3 on treasure hunts: the annotated maps with --data.root, or else generated ones.
extends: _control.yaml
model:
  init_args:
    proposer:
      init_args: {blur: 0.7}
    candidates: 1000
    search_episodes: 2500
data:
  class_path: lit_rl.datamodules.navigation.NavigationData
