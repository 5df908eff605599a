# yaml-language-server: $schema=nnbench.schema.json
# Figs. 3 to 5 of Ning, Zhang and Tian 2008: steps to an error of 0.001, the fitted curve, and R.

dataset: two-sines
seeds: 30
network: {hidden: 20, init: [0, 1], bounds: none}
budget: {iterations: 2000, target: 0.001}
names: upper

algorithms:
  - {name: bp, structure_from: ipso}
  - {name: bpso, structure_from: ipso}
  - ipso

# The paper shows one run of each. We judge its steps against our median run, and its R against all our runs.
published:
  source: Ning, Zhang and Tian 2008, Figs. 3 and 5
  dataset: two-sines
  budget: {iterations: 2000, target: 0.001}
  bp: {steps: 1900}
  bpso: {steps: 880}
  ipso: {steps: 260, train_r: 0.999}
