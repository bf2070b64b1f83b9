"""A drill as a game of buttons."""

from functools import partial

import ipywidgets as ipw

from pgmkit._html import Html, tag
from pgmkit.exercises.exercise import Drill, Feedback
from pgmkit.widgets.controls import button, row
from pgmkit.widgets.graph_view import GraphView
from pgmkit.widgets.panel import Panel


class DrillPanel(Panel):
    """Asks the problems of a drill one after another, and keeps the score of first tries.

    The problems need `options` to choose from. ``problem``, ``right`` and ``asked`` are the state.
    """

    def __init__(self, drill: Drill, seed: int = 0) -> None:
        self._drill, self._seed, self.right, self.asked = drill, seed, 0, 0
        self._feedback: Feedback | None = None
        self._options: list[object] = []
        self._view, self._question, self._choices = GraphView(on_node=id), ipw.HTML(), row()
        self._pose()
        buttons = row(self._choices, button("Next problem", self.next, primary=True))
        views = [ipw.VBox([self._question, self._view, buttons])]
        super().__init__(self._score, views=views)

    def answer(self, option: object) -> None:
        """Press the button of this option."""
        first_try = not self.problem.history
        self._feedback = self.problem.check(option)
        self.asked += first_try
        self.right += first_try and bool(self._feedback)
        self.refresh()

    def next(self) -> None:
        """Go on to a new problem."""
        self._seed += 1
        self._pose()
        self.refresh()

    def _pose(self) -> None:
        self.problem = problem = self._drill(self._seed)
        self._feedback = None
        self._question.value = tag("p", tag("b", problem.question))
        self._view.show(problem.graph or "", **problem._look)
        if problem.options != self._options:  # Buttons that stay keep the keyboard's focus.
            self._options, old = problem.options, self._choices.children
            self._choices.children = [
                button(str(o), partial(self.answer, o)) for o in self._options
            ]
            for choice in old:
                choice.close()

    def _score(self) -> tuple[Html, ...]:
        score = tag("p", f"{self.right} of {self.asked} right at the first try.", class_="faint")
        return (score,) if self._feedback is None else (self._feedback._repr_html_(), score)
