# yaml-language-server: $schema=nnbench.schema.json
# gsa-bp.yaml and lu2011-minima.yaml under other starts and boxes. Each key's first value is our reading.

datasets:
  - iris
  - wine
  - breast-cancer
  - two-spirals
  - friedman
  - {name: xor, network: {hidden: 2}, budget: {evaluations: 30000}}
  - {name: parity, bits: 3, label: parity-3, network: {hidden: 3}, budget: {evaluations: 30000}}
  - {name: parity, bits: 4, label: parity-4, network: {hidden: 4}, budget: {evaluations: 30000}}
split: {test: 0.15, validation: 0.15}
seeds: 30
network: {hidden: 8}
budget: {evaluations: 6000}

algorithms:
  # The paper's "standard BP". At the default rate of 0.01 it would be too easy to beat.
  - {name: bp, label: plain-bp, <<: &plain {momentum: 0, adaptive: false, learning_rate: 0.1}}
  - {name: gsa-bp, label: gsa-plain-bp, bp: *plain}  # half of the budget for each stage
  - {name: gsa-bp, label: eq4-plain-bp, bp: *plain, acceptance: greedy}  # eq. 4 as printed
  # The same three, with momentum and an adaptive rate.
  - {name: bp, label: momentum-bp}
  - gsa-bp
  - {name: gsa-bp, label: eq4-momentum-bp, acceptance: greedy}

sweep:
  network.init: [auto, [-1, 1]]
  network.bounds: [auto, [-1, 1], [-5, 5]]

published: {source: Lü and Wang 2011}
