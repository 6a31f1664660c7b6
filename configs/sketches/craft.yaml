# The modular actor-critic on Craft's ten tasks.
extends: _base.yaml
