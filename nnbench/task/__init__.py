"""What an optimizer may ask. The task counts the cost, holds the budget and keeps the best network."""
