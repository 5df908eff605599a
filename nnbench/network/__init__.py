"""The network: weight layout, starting weights, forward pass, derivatives and the compiled kernel."""
