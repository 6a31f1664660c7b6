# qait/paper-rainbow, narrow enough to learn two games in minutes.
extends: [qait/paper-rainbow, _small.yaml]
