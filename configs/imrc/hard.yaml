# imrc/short in the hard mode: ctrl+f and stop, and no next or previous.
extends: imrc/short
data:
  init_args: {mode: hard}
