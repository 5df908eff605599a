# yaml-language-server: $schema=nnbench.schema.json
# The improved PSO of Ning, Zhang and Tian 2008, which also picks the hidden units.

dataset: two-sines  # y = sin(10 pi x) + sin(20 pi x), 51 points on [0, 0.1]
algorithm: ipso     # `nnbench list` shows its options
seeds: 30

network:
  hidden: 20        # at most: the control genes switch units off
  init: [0, 1]      # the paper's start
  bounds: none      # its swarms have no box

budget:
  iterations: 200

names: upper

# `nnbench compare` runs these too, with the data, seeds, network and budget above.
compare_with:
  - {name: bp, structure_from: ipso}
  - {name: bpso, structure_from: ipso}
  - {name: gsa-bp, structure_from: ipso}

# These figures are shown as long as the study has the paper's data set and budget.
published:
  source: Ning, Zhang and Tian 2008, Table 1
  dataset: two-sines
  budget: {iterations: 200}
  score: loss
  bp: {best: 0.0029, worst: 0.0337, mean: 0.0195, variance: 1.2132e-4}
  bpso: {best: 0.007246, worst: 0.009091, mean: 0.0080, variance: 2.4106e-7}
  ipso: {best: 0.001563, worst: 0.001711, mean: 0.0016, variance: 2.1982e-9}
