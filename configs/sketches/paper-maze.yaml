# The published modular actor-critic in the maze.
extends: paper-craft.yaml
data:
  init_args:
    world: maze
