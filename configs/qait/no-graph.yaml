# The ablation: all kinds of question, with no graph. It reads the last text, and has word masks.
extends: qait/attribute
trainer: {max_epochs: 2}
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
    command_generator:
      init_args: {word_masks: true}
    answerer:
      class_path: lit_rl.modules.PointerAnswerer
      init_args:
        sizes: {width: 32, character: 8, blocks: 1, convolutions: 1}
    adder:
      init_args:
        # The game's own novelty takes the place of the bonuses that need a graph.
        rewards: {score: 0.5, settled: 1.0, guessed: -0.75, evidence: 1.5, novelty: 0.05, repeat: -0.02}
    epsilon: {updates: 2000, delay: 2000}
    learning_rate: {updates: 1500, delay: 2500}
data:
  init_args: {questions: [location, existence, attribute], wordings: plain, valid_tasks: 200}
