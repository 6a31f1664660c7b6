# Tr-DRQN+: Tr-DRQN with a bonus for replies that are new in the episode.
extends: cooking/paper-tr-drqn
model:
  init_args:
    adder:
      init_args:
        rewards: {score: 1.0, new_text: 0.1}
