"""The worlds: one folder each, imported as `lit_rl.datamodules.<world>`."""
