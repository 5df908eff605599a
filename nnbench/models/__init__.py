"""What predicts: the network and its kernel, committees, reference models, and export."""
