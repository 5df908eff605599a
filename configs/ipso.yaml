# yaml-language-server: $schema=nnbench.schema.json
# The improved PSO of Ning, Zhang and Tian 2008, which also picks the hidden units.

dataset: two-sines  # y = sin(10 pi x) + sin(20 pi x), 51 points on [0, 0.1]
algorithm: ipso     # `nnbench list` shows its options
seeds: 30

network:
  hidden: 20        # at most: the control genes switch units off
  init: [0, 1]      # the paper's start

budget:
  iterations: 200

names: upper
compare_with: ning2008-table1.yaml  # `nnbench compare` takes the other rows of Table 1 from there

published:
  source: Ning, Zhang and Tian 2008, Table 1
  ipso: {best: 0.001563, worst: 0.001711, mean: 0.0016, variance: 2.1982e-9}
