# Names the room that it starts in, or says yes. For `lit-rl test -c`.
model:
  class_path: lit_rl.agents.ReferenceAgent
  init_args:
    policy:
      class_path: lit_rl.datamodules.qait.StartRoomGuesser
data:
  class_path: lit_rl.datamodules.qait.QaitData
  init_args:
    questions: [location, existence, attribute]
