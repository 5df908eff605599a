# yaml-language-server: $schema=nnbench.schema.json
# Lü and Wang 2011 also claim that their method is caught less often in a local minimum. We chose these problems for
# that claim: parity with one hidden unit for each bit is known to trap BP. A run succeeds if it gets every pattern right.

datasets:
  - {name: xor, network: {hidden: 2}}
  - {name: parity, bits: 3, label: parity-3, network: {hidden: 3}}
  - {name: parity, bits: 4, label: parity-4, network: {hidden: 4}}
seeds: 30
budget: {evaluations: 30000}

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
