"""Measurements that the docs are made from. Run them with `make benchmarks` and `make results`."""
