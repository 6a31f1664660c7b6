# gym/graph with an answerer, which learns from info["answer"]: add --data.env module.Class.
extends: gym/graph
model:
  init_args:
    answerer:
      class_path: lit_rl.modules.MentionAnswerer
