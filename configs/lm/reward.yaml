# flan-t5-small with LoRA on your own text environment, by GiGPO: add --data.env module.Class.
seed_everything: 0
trainer:
  max_epochs: 10
  log_every_n_steps: 1
collector: {episodes: 32, steps_per_update: 0, warmup_steps: 0, updates_per_epoch: 3}
model:
  class_path: lit_rl.agents.TextPPO
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
    command_generator:
      class_path: lit_rl.modules.HubGenerator
      init_args: {name: google/flan-t5-small, lora: 16, kl_weight: 0.01, context: 256}
    stop_when_solved: true
    advantage: gigpo
    group_size: 4
    gamma: 0.9
    minibatch_size: 32
    micro_batch_size: 8
    learning_rate: 0.001
    entropy_weight: 0.3  # At 0.01 it can settle on one command, and then no group has an advantage.
    value_weight: 0
    novelty: 0
    self_imitation: 0
data:
  class_path: lit_rl.datamodules.gym.GymData
  init_args: {valid_tasks: 40}
