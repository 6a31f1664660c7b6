# qait/paper-double, narrow enough to learn two games in minutes.
extends: [qait/paper-double, _small.yaml]
