# yaml-language-server: $schema=nnbench.schema.json
# Basic PSO, with constant inertia.
# ipso.yaml, pso.yaml and bp.yaml share their problem and budget, so `nnbench compare` joins them in one table.

dataset: two-sines  # y = sin(10 pi x) + sin(20 pi x), 51 points on [0, 0.1]
algorithm: {name: basic-pso, label: pso}  # `nnbench list` shows its options; `pso` is the usual, stronger swarm
seeds: 30

network:
  hidden: 5        # about what IPSO keeps
  init: [0, 1]     # the paper's start

budget:
  iterations: 200
