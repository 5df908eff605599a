# yaml-language-server: $schema=nnbench.schema.json
# Every method and the usual hybrids at equal cost, on problems that need a network. Nothing is tuned to them.

datasets: [two-sines, parity, friedman, borehole, robot-arm, two-spirals]
seeds: 30
network: {hidden: 8}
budget: {evaluations: 5000}

algorithms:
  - bp
  - {name: bp, label: multistart-bp, restarts: true}
  - lm
  - br
  - lbfgs
  - rprop
  - adam
  - pso
  - ipso
  - gsa
  - ga
  - sa
  - de
  - cmaes
  - gwo
  - woa
  - ssa
  - hho
  - dbo
  - abc
  - random
  - pso-bp
  - ga-bp
  - gsa-bp
  - pso-lm
  - ssa-lm
  - pso-elm
  - lm-prune
