"""The frame of every widget: controls, and an answer that is replaced whenever one moves."""

import html
import re
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import ipywidgets as ipw
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pgmkit._html import Html, image, table, tag
from pgmkit._messages import collecting_warnings, unknown
from pgmkit._progress import Report
from pgmkit.plot.style import figure_bytes
from pgmkit.widgets import controls as make
from pgmkit.widgets.worker import Cancelled, Worker

_STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>"
_DPI = 110
_FIRST_RUN = "Working. A method's first run on a computer takes some seconds, while it is compiled."


def canvas(columns: int = 1, size: tuple[float, float] | None = None, **options: Any) -> Any:
    """Axes, or an array of them, on a figure that pyplot does not know and so cannot leak.

    The margins are fixed, since working them out would double the time of a redraw.
    """
    width, height = size or (min(2.2 + 3.2 * columns, 9.6), 3.1)
    margins = {"left": 0.75 / width, "right": 1 - 0.2 / width, "bottom": 0.52 / height}
    gap = 0.8 / ((width - 0.95 - 0.8 * (columns - 1)) / columns)
    figure = Figure(figsize=(width, height))
    figure.subplots_adjust(top=1 - 0.35 / height, wspace=gap, **margins)
    axes = figure.subplots(1, columns, **options)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.locator_params(nbins=5)
    return axes


def as_html(piece: Any) -> Html:
    """Text as a paragraph, a table, a figure, or a tuple of these one under another."""
    if isinstance(piece, Html):
        return piece
    if isinstance(piece, tuple | list):
        return Html("".join(as_html(part) for part in piece if part is not None))
    if isinstance(piece, pd.DataFrame | pd.Series):
        return table(pd.DataFrame(piece))
    drawn = getattr(piece, "flat", [piece])[0]
    if isinstance(drawn, Axes | Figure):
        figure: Any = drawn.figure
        width, height = (figure.get_size_inches() * 90).round().astype(int)
        titles = "; ".join(filter(None, (ax.get_title() for ax in figure.axes)))
        content = figure_bytes(figure, "png", _DPI)
        return image(content, "png", titles or "A plot", width=width, height=height)
    return Html("") if piece is None else tag("p", piece)


class Panel(ipw.VBox):
    """Calls ``render(**values)`` whenever a control moves, and shows what it returns.

    Errors and warnings appear inside the panel, and the controls go on working.

    Parameters
    ----------
    render
        Returns text, a table, axes from `canvas`, or a tuple of these. It may also update `views`.
    controls
        By the name of `render`'s argument. Buttons are shown, but pass no value.
    views
        Widgets that stay in place between redraws, such as a `GraphView`.
    beside
        Put the answer to the right of the views, where there is room.
    background
        Render on another thread, with a progress bar; a new request cancels the running one.
        `render` then also gets ``progress``, to hand to a method.
    button
        Render in the background, and only when a button with this label is pressed.

    Attributes
    ----------
    values, text, error
        The controls' values; the answer as plain text; the last error's message, or "".

    Examples
    --------
    >>> from pgmkit.widgets.controls import slider
    >>> panel = Panel(lambda n: f"{n}² = {n * n}", {"n": slider("n", 3, 0, 9)})
    >>> panel.set(n=5).text
    '5² = 25'
    """

    children: Any
    _live: ClassVar[weakref.WeakSet] = weakref.WeakSet()  # For tests of whole notebooks.

    def __init__(
        self,
        render: Callable[..., Any],
        controls: Mapping[str, ipw.Widget] | None = None,
        *,
        views: Sequence[ipw.Widget] = (),
        beside: bool = False,
        background: bool = False,
        button: str | None = None,
    ) -> None:
        self.controls, self.error = dict(controls or {}), ""
        self._render, self._paused, self._on_request = render, False, button is not None
        self._answer = ipw.HTML(layout={"flex": "1 1 300px" if beside else "0 0 auto"})
        self._status = ipw.HTML()
        self._worker = Worker(self._show_progress) if background or button else None
        self._started = self._reported = 0.0
        shown = list(self.controls.values())
        if button:
            shown.append(make.button(button, self.refresh, primary=True))
        if self._worker:
            self._bar = ipw.FloatProgress(max=1, layout={"width": "140px"})
            self._stop = make.button("Stop", self._worker.cancel)
            self._busy = make.row(self._bar, self._stop, self._status)
            self._busy.layout.visibility = "hidden"
            shown.append(self._busy)
        body = [make.row(*views, self._answer)] if beside else [*views, self._answer]
        style = ipw.HTML(_STYLE, layout={"display": "none"})
        super().__init__([style, make.row(*shown), *body])
        self.add_class("pgm-panel")
        self._live.add(self)
        for name in self.values:
            self.controls[name].observe(self._moved, "value")
        if button:
            self._answer.value = tag("p", f"Press “{button}”.", class_="faint")
        else:
            if background:
                self._answer.value = tag("p", _FIRST_RUN, class_="faint")
            self.refresh()

    @property
    def values(self) -> dict[str, Any]:
        return {name: w.value for name, w in self.controls.items() if w.has_trait("value")}

    @property
    def text(self) -> str:
        spaced = re.sub(r"</(p|li|td|th|div|h\d|caption)>", " ", self._answer.value)
        return " ".join(html.unescape(re.sub("<[^>]*>", "", spaced)).split())

    def set(self, **values: Any) -> "Panel":
        """Move controls from Python, redraw once, and wait for the answer."""
        for name in values:
            if name not in self.values:
                raise unknown(name, self.values, "control")
        self._put(**values)
        self.refresh()
        return self.wait()

    def refresh(self) -> None:
        """Render again with the present values."""
        values = self.values
        if self._worker:
            self._worker.submit(lambda report: self._in_background(values, report))
        else:
            self._show(lambda: self._render(**values))

    def wait(self) -> "Panel":
        """Return when no work is left in the background."""
        if self._worker:
            self._worker.wait()
        return self

    def _put(self, **values: Any) -> None:
        """Move controls without a redraw."""
        self._paused = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self._paused = False

    def _moved(self, _change: Any) -> None:
        if not self._paused and not self._on_request:
            self.refresh()

    def _show(self, answer: Callable[[], Any]) -> None:
        with collecting_warnings() as notes:
            try:
                content, self.error = as_html(answer()), ""
            except Exception as error:  # Nobody would see it in the kernel's log.
                expected = isinstance(error, ValueError | OSError)
                self.error = str(error) if expected else f"{type(error).__name__}: {error}"
                content = tag("p", self.error, class_="error", role="alert")
        self._answer.value = content + "".join(tag("p", note, class_="note") for note in notes)

    def _in_background(self, values: dict[str, Any], report: Report) -> None:
        self._started = time.monotonic()
        try:
            self._show(lambda: self._render(**values, progress=report))
        except Cancelled:
            pass
        finally:
            self._busy.layout.visibility = "hidden"

    def _show_progress(self, stage: str, fraction: float) -> None:
        if (now := time.monotonic()) - max(self._started, self._reported) > 0.15:
            self._reported, self._busy.layout.visibility = now, "visible"
            self._bar.value, self._status.value = fraction, tag("p", stage, class_="faint")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.text[:200]}>"
