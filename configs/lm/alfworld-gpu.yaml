# Qwen2.5-1.5B with LoRA on ALFWorld, by GiGPO, for one GPU. It has not been run.
extends: lm/reward
trainer: {accelerator: gpu, devices: 1, precision: bf16-mixed, max_epochs: 30}
collector: {episodes: 128, updates_per_epoch: 5}
model:
  init_args:
    command_generator:
      init_args: {name: Qwen/Qwen2.5-1.5B-Instruct, lora: 64, context: 2048, batch_size: 32}
    stop_when_solved: false
    group_size: 8
    gamma: 0.95
    minibatch_size: 256
    micro_batch_size: 4
    learning_rate: 0.00001
    entropy_weight: 0.001
data:
  class_path: lit_rl.datamodules.alfworld.AlfworldData
  init_args: {both_wordings: true, valid_tasks: 128}
