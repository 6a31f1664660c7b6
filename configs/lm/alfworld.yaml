# flan-t5-small on ALFWorld, fine-tuned in full by DAgger from the expert (pretrained extra).
seed_everything: 0
trainer:
  max_epochs: 5
  log_every_n_steps: 10
collector: {episodes: 48, steps_per_update: 16, warmup_steps: 2000, updates_per_epoch: 180}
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
        context: 192
        history: 1
        template: "Goal: {goal}\n\nDone: {actions}\n\n{history}\n\nNext:"
    expert_share: {start: 1.0, end: 0.85, updates: 60, delay: 300}
    capacity: 8000
    batch_size: 12
    micro_batch_size: 6
    learning_rate: {start: 0.0005, end: 0.00002, updates: 550, delay: 350}
data:
  class_path: lit_rl.datamodules.alfworld.AlfworldData
  init_args: {valid_tasks: 20}
