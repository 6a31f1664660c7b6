# A rule searches (stop, random, rare, probe or scan), and zoo:imrc/scratch reads. For `lit-rl test -c`.
ckpt_path: zoo:imrc/scratch
model:
  init_args:
    command_generator:
      class_path: lit_rl.modules.ScriptedSearch
      init_args: {rule: probe}
