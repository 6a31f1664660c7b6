"""Encoders and decoders that submodules are built from."""
