"""The virtual lab of lesson 14: a hidden organism, a budget, and a score."""
