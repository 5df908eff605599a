# yaml-language-server: $schema=nnbench.schema.json
# Does Table 1 survive other readings of what the paper leaves open? Each key's first value is our default.
# A key multiplies only the algorithms that it changes.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1]}
budget: {iterations: 200}

algorithms:
  - {name: bp, network: {hidden: 5}}
  - {name: basic-pso, label: pso, network: {hidden: 5}}
  - ipso

sweep:
  dataset.span: [0.1, 0.2, 1]
  ipso.pheromone: [shared, own]
  algorithm.velocity_limit: [0.5, 0.1, 2]  # of both swarms
  bp.network.init: [[0, 1], nguyen-widrow]
