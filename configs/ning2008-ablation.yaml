# yaml-language-server: $schema=nnbench.schema.json
# IPSO without each of its three ideas in turn, and without all of them.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {iterations: 200}

algorithms:
  - ipso
  # Without control genes all 20 units stay, and a step scores each particle once and tries no flips.
  - {name: ipso, label: no-control-genes, control_genes: false}
  - {name: ipso, label: constant-inertia, inertia_decay: 0}
  - {name: ipso, label: no-mutation, mutation_rate: 0}
  - {name: bpso, label: none-of-them}

published: {source: "Ning, Zhang and Tian 2008"}
