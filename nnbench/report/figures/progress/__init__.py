"""How training goes: against steps, evaluations and the network's size."""
