# yaml-language-server: $schema=nnbench.schema.json
# Every method and the usual hybrids at equal cost. Nothing is tuned to these data sets.

datasets: [two-sines, parity, iris, wine, breast-cancer, diabetes]
seeds: 30
network: {hidden: 5}
budget: {evaluations: 5000}

algorithms:
  - bp
  - {name: bp, label: multistart-bp, restarts: true}
  - lm
  - lbfgs
  - rprop
  - adam
  # The usual constricted swarm; the default is the 2008 paper's.
  - &swarm {name: pso, inertia: 0.729, c1: 1.494, c2: 1.494, initial_velocity: [-0.5, 0.5]}
  - ipso
  - gsa
  - ga
  - sa
  - de
  - cmaes
  - gwo
  - woa
  - ssa
  - random
  - {label: pso-bp, chain: [*swarm, bp]}
  - ga-bp
  - gsa-bp
  - {label: pso-lm, chain: [*swarm, lm]}
  - ssa-lm
  - lm-prune
