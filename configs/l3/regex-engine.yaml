# Proposes rules for string editing, and runs each as a regular expression.
extends: regex-rules.yaml
model:
  init_args:
    interpreter: {class_path: lit_rl.modules.descriptions.RuleEngine}
