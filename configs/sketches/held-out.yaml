# Eight of Craft's tasks. The test plays the sketches of the bed and the axe, zero-shot.
extends: _base.yaml
model:
  init_args:
    sub_policies: {relative: true}
data:
  init_args:
    held_out: [bed, axe]
