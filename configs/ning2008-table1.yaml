# yaml-language-server: $schema=nnbench.schema.json
# Table 1 of Ning, Zhang and Tian 2008: the training error after 200 steps, over 30 runs.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {iterations: 200}
names: upper

algorithms:
  # As in the paper, the others train the structure that IPSO found.
  - {name: bp, structure_from: ipso}
  - {name: bpso, structure_from: ipso}
  - ipso
  # The second paper's method: 100 generations of genetic annealing, then 100 steps of BP.
  - {name: gsa-bp, structure_from: ipso}

published:
  source: Ning, Zhang and Tian 2008, Table 1
  dataset: two-sines
  budget: {iterations: 200}
  score: loss
  bp: {best: 0.0029, worst: 0.0337, mean: 0.0195, variance: 1.2132e-4}
  bpso: {best: 0.007246, worst: 0.009091, mean: 0.0080, variance: 2.4106e-7}
  ipso: {best: 0.001563, worst: 0.001711, mean: 0.0016, variance: 2.1982e-9}
