# flan-t5-small on ALFWorld, fine-tuned in full on the expert's games (pretrained extra).
seed_everything: 0
trainer:
  max_epochs: 10
  log_every_n_steps: 20
collector: {episodes: 16, steps_per_update: 8, warmup_steps: 2000, updates_per_epoch: 300}
model:
  class_path: lit_rl.agents.TextImitation
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
    command_generator:
      class_path: lit_rl.modules.HubGenerator
      init_args:
        name: google/flan-t5-small
        lora: 0
        context: 256
        history: 8
        template: "Goal: {goal}\n\n{belief}\n\n{history}\n\nNext command:"
    expert_share: 1.0
    batch_size: 8
    learning_rate: {start: 0.0005, end: 0.00001, updates: 2500, delay: 500}
data:
  class_path: lit_rl.datamodules.alfworld.AlfworldData
  init_args: {both_wordings: true, valid_tasks: 24}
