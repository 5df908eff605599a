# yaml-language-server: $schema=nnbench.schema.json
# The grey wolves' table for F1 to F13 (Mirjalili, Mirjalili and Lewis 2014): 30 wolves, 500 iterations, 30 runs.

functions: {suite: classic, dimensions: 30, only: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13], shift: false}
algorithm: {name: gwo, population: 30}
budget: {iterations: 500}
seeds: 30

published:
  source: Mirjalili, Mirjalili and Lewis 2014, as other projects quote it
  sphere: {gwo: {mean: 6.59e-28}}
  schwefel-2.22: {gwo: {mean: 7.18e-17}}
  schwefel-1.2: {gwo: {mean: 3.29e-6}}
  schwefel-2.21: {gwo: {mean: 5.61e-7}}
  rosenbrock: {gwo: {mean: 26.81258}}
  step: {gwo: {mean: 0.816579}}
  quartic: {gwo: {mean: 0.002213}}
  schwefel-2.26: {gwo: {mean: -6123.1}}
  rastrigin: {gwo: {mean: 0.310521}}
  ackley: {gwo: {mean: 1.06e-13}}
  griewank: {gwo: {mean: 0.004485}}
  penalized-1: {gwo: {mean: 0.053438}}
  penalized-2: {gwo: {mean: 0.654464}}
