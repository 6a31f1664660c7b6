# A narrow copy of cooking/paper-updater-og.
extends: [cooking/paper-updater-og, _small-updater.yaml]
