# qait/paper-dqn, narrow enough to learn two games in minutes.
extends: [qait/paper-dqn, _small.yaml]
