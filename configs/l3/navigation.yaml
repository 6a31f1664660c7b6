# L3 on treasure hunts: the annotated maps with --data.root, or else generated ones.
extends: _control.yaml
data:
  class_path: lit_rl.datamodules.navigation.NavigationData
