# yaml-language-server: $schema=nnbench.schema.json
# The first paper's aim is the smallest network that meets the target. Levenberg-Marquardt and pruning
# against IPSO, on three ranges of its function.

datasets:
  - {name: two-sines, label: span-0.1}
  - {name: two-sines, label: span-0.2, span: 0.2}
  - {name: two-sines, label: span-1, span: 1, points: 201, network: {hidden: 30}}
seeds: 30
network: {hidden: 20}
budget: {evaluations: 100000}

algorithms:
  # IPSO keeps the paper's start, from which it does better than from Nguyen-Widrow on the paper's range.
  - {name: ipso, network: {init: [0, 1], bounds: none}}
  - {name: ipso-lm, network: {init: [0, 1], bounds: none}}
  - lm
  - {name: lm-prune, budget: {target: 0.001}}
