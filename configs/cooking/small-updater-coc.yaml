# A narrow copy of cooking/paper-updater-coc.
extends: [cooking/paper-updater-coc, _small-updater.yaml]
