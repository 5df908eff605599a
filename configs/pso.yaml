# yaml-language-server: $schema=nnbench.schema.json
# Basic PSO (BPSO), with constant inertia. As in the paper, it trains the structure that IPSO found.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {iterations: 200}
names: upper

algorithms:
  - {name: bpso, structure_from: ipso}
  - ipso

published:
  source: Ning, Zhang and Tian 2008, Table 1
  dataset: two-sines
  budget: {iterations: 200}
  score: loss
  bpso: {best: 0.007246, worst: 0.009091, mean: 0.0080, variance: 2.4106e-7}
  ipso: {best: 0.001563, worst: 0.001711, mean: 0.0016, variance: 2.1982e-9}
