# yaml-language-server: $schema=nnbench.schema.json
# The improved PSO of Ning, Zhang and Tian 2008, which also picks the hidden units.
# ipso.yaml, pso.yaml and bp.yaml share their problem and budget, so `nnbench compare` joins them in one table.

dataset: two-sines  # y = sin(10 pi x) + sin(20 pi x), 51 points on [0, 0.1]
algorithm: ipso  # `nnbench list` shows its options
seeds: 30

network:
  hidden: 20       # at most: the control genes switch units off
  init: [0, 1]     # the paper's start

budget:
  iterations: 200
