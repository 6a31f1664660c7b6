# gym/graph-dqn with an answerer, which learns from info["answer"]: add --data.env module.Class.
extends: gym/graph-dqn
model:
  class_path: lit_rl.agents.QuestionDQN
  init_args:
    answerer:
      class_path: lit_rl.modules.GraphAnswerer
      init_args: {layers: 1}
    answers: {batch_size: 16}
