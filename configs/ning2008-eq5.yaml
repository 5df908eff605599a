# yaml-language-server: $schema=nnbench.schema.json
# Table 1 with the equations as they are printed. In eq. 2 the old velocity moves a particle, and in eq. 5 each
# particle has trails of its own. The abstract says that they are shared, and the other configs follow it.

# The paper says only that the data are normalised.
datasets:
  - {name: two-sines, label: minus-one-to-one, scale: [-1, 1]}
  - {name: two-sines, label: zero-to-one, scale: [0, 1]}
seeds: 30
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {iterations: 200}
names: upper

algorithms:
  - {name: bp, structure_from: ipso}
  - {name: bpso, structure_from: ipso, move_by: old}
  - {name: ipso, pheromone: own, move_by: old}

published: {source: "Ning, Zhang and Tian 2008"}
