# A narrow copy of cooking/paper-gata-gtf.
extends: [cooking/paper-gata-gtf, _small.yaml]
