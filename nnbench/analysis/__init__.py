"""From stored runs to tables of numbers and typed findings. It holds no sentence: the report words them."""
