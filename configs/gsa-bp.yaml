# yaml-language-server: $schema=nnbench.schema.json
# Lü and Wang 2011 claim that genetic annealing before BP classifies better than standard BP. Their data is unknown
# to us, so these sets stand in. Each hybrid has the same descent as the BP that it is judged against.

# A line separates the classes of the first three almost perfectly; the last two need a network.
datasets: [iris, wine, breast-cancer, two-spirals, friedman]
split: {test: 0.15, validation: 0.15}
seeds: 30
network: {hidden: 8}
budget: {evaluations: 6000}  # the annealing is paid from the same budget

algorithms:
  # The paper's "standard BP". At the default rate of 0.01 it would be too easy to beat.
  - {name: bp, label: plain-bp, <<: &plain {momentum: 0, adaptive: false, learning_rate: 0.1}}
  - {name: gsa-bp, label: gsa-plain-bp, bp: *plain}  # half of the budget for each stage
  - {name: gsa-bp, label: eq4-plain-bp, bp: *plain, acceptance: greedy}  # eq. 4 as printed
  # The same three, with momentum and an adaptive rate.
  - {name: bp, label: momentum-bp}
  - gsa-bp
  - {name: gsa-bp, label: eq4-momentum-bp, acceptance: greedy}

names:
  plain-bp: plain BP
  gsa-plain-bp: GSA + plain BP
  eq4-plain-bp: greedy GSA + plain BP
  momentum-bp: BP with momentum
  gsa-bp: GSA + BP with momentum
  eq4-momentum-bp: greedy GSA + BP with momentum
published: {source: Lü and Wang 2011}
