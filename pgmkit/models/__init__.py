"""Probability models on a DAG: discrete networks and linear structural equations."""
