# yaml-language-server: $schema=nnbench.schema.json
# Table 1 of Ning, Zhang and Tian 2008: the training error after 200 steps, over 30 runs.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1]}
budget: {iterations: 200}

algorithms:
  # As in the paper, the other two train the structure that IPSO found.
  - {name: bp, structure_from: ipso}
  - {name: basic-pso, label: pso, structure_from: ipso}
  - ipso

published:
  source: Ning, Zhang and Tian 2008, Table 1
  bp: {best: 0.0029, worst: 0.0337, mean: 0.0195, variance: 1.2132e-4}
  pso: {best: 0.007246, worst: 0.009091, mean: 0.0080, variance: 2.4106e-7}
  ipso: {best: 0.001563, worst: 0.001711, mean: 0.0016, variance: 2.1982e-9}
