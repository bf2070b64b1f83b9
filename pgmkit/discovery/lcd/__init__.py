"""Local causal discovery: ancestral claims from an exogenous context."""
