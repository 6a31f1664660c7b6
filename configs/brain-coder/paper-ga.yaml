# The genetic algorithm, as published.
extends: _base.yaml
collector:
  episodes: 100
  updates_per_epoch: 10000
model:
  class_path: lit_rl.agents.GeneticCoder
  init_args: {crossover: 0.95, mutation: 0.15}
