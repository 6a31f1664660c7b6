# L3 on string editing, with the rule's own characters as the language.
extends: _strings.yaml
data:
  init_args:
    hints: re
