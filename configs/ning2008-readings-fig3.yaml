# yaml-language-server: $schema=nnbench.schema.json
# Figs. 3 and 5 under other readings. These runs are ten times as long as those of ning2008-readings.yaml,
# so fewer points are crossed, with fewer seeds.

dataset: two-sines
seeds: 15
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {iterations: 2000, target: 0.001}
names: upper

algorithms:
  # Five units are about what IPSO keeps.
  - {name: bp, network: {hidden: 5}}
  - {name: bpso, network: {hidden: 5}}
  - ipso

sweep:
  ipso.pheromone: [shared, own]
  ipso.judge_flips: [after-move, before-move]
  algorithm.move_by: [new, old]            # of both swarms
  algorithm.velocity_limit: [0.5, 0.1, 2]  # likewise
  bpso.inertia: [0.9, 0.6]
  bp.network.init: [[0, 1], nguyen-widrow]

published: {source: "Ning, Zhang and Tian 2008"}
