"""For the sections of a lesson that need a data set from the internet."""

from collections.abc import Callable
from typing import Any

from IPython.display import display

from pgmkit.datasets.files import DownloadError
from pgmkit.exercises import Feedback


def load_or_notice(loader: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """The data; or None, after one notice that names the file and where to put it."""
    try:
        return loader(*arguments, **options)
    except DownloadError as error:
        display(Feedback("hint", f"This section needs a download, and is skipped for now. {error}"))
        return None
