"""These figures set the methods' final scores side by side. Start with `boxplot.py`."""
