# yaml-language-server: $schema=nnbench.schema.json
# Table 1 under other readings of what the paper leaves open. Each key's first value is our reading.
# `nnbench reproduce --readings` runs this, and counts the readings in which each claim holds.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {iterations: 200}
names: upper

algorithms:
  # Five units are about what IPSO keeps.
  - {name: bp, network: {hidden: 5}}
  - {name: bpso, network: {hidden: 5}}
  - ipso

sweep:
  dataset.span: [0.1, 0.2]
  dataset.scale: [[-1, 1], [0, 1]]
  ipso.inertia_decay: [2, 10]
  ipso.pheromone: [shared, own]
  ipso.judge_flips: [after-move, before-move]
  algorithm.move_by: [new, old]            # of both swarms
  algorithm.velocity_limit: [0.5, 0.1, 2]  # likewise
  bpso.inertia: [0.9, 0.6]
  bp.network.init: [[0, 1], nguyen-widrow]

published: {source: "Ning, Zhang and Tian 2008"}
