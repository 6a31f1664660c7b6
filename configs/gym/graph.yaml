# gym/agent, which also learns the triples of info["seen_graph"]: add --data.env module.Class.
extends: gym/agent
model:
  class_path: lit_rl.agents.GraphPPO
  init_args:
    stop_when_solved: true
