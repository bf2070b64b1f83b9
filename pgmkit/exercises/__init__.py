"""Exercises that check an answer, give hints and show a solution."""

from pgmkit.exercises.exercise import Drill, Exercise, Feedback, NotYet
from pgmkit.exercises.judges import choice, function, node_set, number

__all__ = ["Drill", "Exercise", "Feedback", "NotYet", "choice", "function", "node_set", "number"]
