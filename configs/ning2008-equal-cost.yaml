# yaml-language-server: $schema=nnbench.schema.json
# Table 1 at equal cost, where flips are priced by their arithmetic. A step of IPSO then takes 92 evaluations,
# one of basic PSO 25 and one of BP 3; here each gets what IPSO spends in 200 steps.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {evaluations: 18425}
names: upper

algorithms:
  - {name: bp, structure_from: ipso}
  - {name: bpso, structure_from: ipso}
  - ipso
  # MATLAB's usual start, after Nguyen and Widrow, in place of the paper's.
  - {name: bp, label: bp-nw, structure_from: ipso, network: {init: nguyen-widrow}}

published: {source: "Ning, Zhang and Tian 2008"}
