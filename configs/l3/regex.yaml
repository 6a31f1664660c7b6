# L3 on string editing: the corpus with --data.root, or else generated rules.
extends: _strings.yaml
