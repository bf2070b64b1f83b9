"""Explaining one prediction. Read `ciu` first; `ranges` finds what it is computed from."""
