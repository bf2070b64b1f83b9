"""Learning a graph from data."""
