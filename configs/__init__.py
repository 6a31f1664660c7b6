"""The shipped configs, named `<system>/<experiment>`."""
