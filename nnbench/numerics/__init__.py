"""Compiled arithmetic that gives the same digits on every processor. It knows neither networks nor searches."""
