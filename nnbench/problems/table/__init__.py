"""Learning to predict a table's targets from its inputs: training, scoring, and the model that is handed over."""
