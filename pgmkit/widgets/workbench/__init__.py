"""From a spreadsheet to a network and a report, with no code. One module a step."""

from pathlib import Path

import ipywidgets as ipw
import pandas as pd

from pgmkit._files import PathLike
from pgmkit._html import tag
from pgmkit.discovery.result import Result
from pgmkit.widgets.network import NetworkExplorer
from pgmkit.widgets.workbench.choosing import Choosing
from pgmkit.widgets.workbench.exporting import Exporting
from pgmkit.widgets.workbench.learning import Learning
from pgmkit.widgets.workbench.preparing import Preparing
from pgmkit.widgets.workbench.recipe import Run
from pgmkit.widgets.workbench.trusting import Trusting


class Workbench(ipw.VBox):
    """Load a table, check and prepare it, learn a network, explore it, test it and export it.

    Parameters
    ----------
    table
        The name of a data set, such as "sachs", or the path of a file.

    Examples
    --------
    >>> bench = Workbench("ecoli70")
    >>> print(bench.script)
    import pgmkit as pk
    <BLANKLINE>
    data = table = pk.datasets.ecoli70().sample(500, seed=0)
    <BLANKLINE>
    result = pk.bayesian_pc(data, threshold=0.9, U=1.0)
    print(result.edges)
    """

    def __init__(self, table: PathLike = "tissue") -> None:
        if not isinstance(table, str | Path):
            raise ValueError(
                "Give a data set's name or a file's path. Save a DataFrame as CSV first."
            )
        self._run: Run | None = None
        self._exporting, self._explorer = Exporting(), NetworkExplorer()
        self._trusting = Trusting(lambda: self._exporting.use(self._finished()))
        self._learning = Learning(self._use)
        self._preparing = Preparing(self._learning.use)
        self._choosing = Choosing(self._preparing.use, table)
        steps = {
            "1. Choose a table": self._choosing,
            "2. Check and prepare it": self._preparing,
            "3. Learn a network": self._learning,
            "4. Explore it": self._explorer,
            "5. See how far to trust it": self._trusting,
            "6. Take it with you": self._exporting,
        }
        titles = (ipw.HTML(tag("h3", title, style="margin:14px 0 0")) for title in steps)
        super().__init__(
            [part for step in zip(titles, steps.values(), strict=True) for part in step]
        )

    @property
    def result(self) -> Result:
        """The network, once a run that is under way has ended."""
        self._learning.wait()
        return self._finished().result

    @property
    def data(self) -> pd.DataFrame:
        """The prepared table that it was learned from."""
        self._learning.wait()
        return self._finished().table.data.copy()

    @property
    def script(self) -> str:
        """The Python that repeats it all."""
        self._learning.wait()
        return self._finished().script

    def _finished(self) -> Run:
        if self._run is None:
            cause = self._choosing.error or self._preparing.error or self._learning.error
            raise ValueError(f"There is no network yet. {cause}")
        return self._run

    def _use(self, run: Run) -> None:
        self._run = run
        self._explorer.show(run.result, run.table.data)
        self._trusting.use(run)
        self._exporting.use(run)

    def __repr__(self) -> str:
        return f"<Workbench: {self._learning.text[:200]}>"
