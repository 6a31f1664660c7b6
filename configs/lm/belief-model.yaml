# cooking/language-model with a learned belief graph in the history's place. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.PromptedAgent
  init_args:
    graph_updater:
      class_path: lit_rl.agents.TrainedUpdater
      init_args: {ckpt_path: "zoo:cooking/updater"}
    policy:
      class_path: lit_rl.acting.LanguageModelActor
      init_args:
        history: 1
        model:
          class_path: lit_rl.modules.HubModel
          init_args: {name: google/flan-t5-small}
data:
  class_path: lit_rl.datamodules.cooking.CookingData
