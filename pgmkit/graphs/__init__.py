"""Graphs: DAGs, their equivalence classes, separation, adjustment and text formats."""
