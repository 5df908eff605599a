# yaml-language-server: $schema=nnbench.schema.json
# Lü and Wang 2011 claim that genetic annealing before BP classifies better than standard BP, and is caught
# less often in poor minima (see the column "worst"). Their data is unknown to us; these sets stand in.

# A line separates the classes of the first three almost perfectly; the last two need a network.
datasets: [iris, wine, breast-cancer, two-spirals, friedman]
split: {test: 0.15, validation: 0.15}
seeds: 30
network: {hidden: 8}
budget: {evaluations: 6000}  # the annealing is paid from the same budget

algorithms:
  - gsa-bp  # half of the budget for each stage
  - {name: bp, label: momentum-bp}
  # The paper's "standard BP". At the default rate of 0.01 it would be too easy to beat.
  - {name: bp, label: plain-bp, momentum: 0, adaptive: false, learning_rate: 0.1}

names: {gsa-bp: GSA-BP, momentum-bp: BP with momentum, plain-bp: standard BP}
published: {source: Lü and Wang 2011}
