# yaml-language-server: $schema=nnbench.schema.json
# Which methods shine only because the optimum lies at the centre of the box? The set-up is Kudela's (2023).
# Each function also runs shifted; bias.csv has the ratios. F8 is left out, as its optimum is near the edge.

functions: {suite: classic, dimensions: 30, only: [1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13]}
budget: {evaluations: 50000}
seeds: 20

algorithms:
  - {name: gwo, population: 50}
  - {name: woa, population: 50}
  - {name: hho, population: 50}
  - {name: pso, particles: 50}
  - {name: de, population: 50}
  - {name: abc, population: 50}
