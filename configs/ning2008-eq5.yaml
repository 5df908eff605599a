# yaml-language-server: $schema=nnbench.schema.json
# Table 1 with eq. 5 as it is printed: each particle has trails of its own. The abstract says that they are
# shared, and the other configs follow it.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1]}
budget: {iterations: 200}
names: upper

algorithms:
  - {name: bp, structure_from: ipso}
  - {name: bpso, structure_from: ipso}
  - {name: ipso, pheromone: own}

published: {source: "Ning, Zhang and Tian 2008"}
