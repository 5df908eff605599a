# yaml-language-server: $schema=nnbench.schema.json
# Back-propagation with momentum and an adaptive rate. As in the paper, it trains the structure that IPSO found.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {iterations: 200}
names: upper

algorithms:
  - {name: bp, structure_from: ipso}
  - ipso

published:
  source: Ning, Zhang and Tian 2008, Table 1
  dataset: two-sines
  budget: {iterations: 200}
  score: loss
  bp: {best: 0.0029, worst: 0.0337, mean: 0.0195, variance: 1.2132e-4}
  ipso: {best: 0.001563, worst: 0.001711, mean: 0.0016, variance: 2.1982e-9}
