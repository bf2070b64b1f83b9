"""Writing files whole or not at all."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from pgmkit._messages import listed

PathLike = str | os.PathLike[str]


def refuse_existing(paths: list[Path]) -> None:
    """Raise if writing these paths would replace something."""
    if taken := [path for path in paths if path.exists()]:
        raise ValueError(
            f"{listed(path.name for path in taken)} would be replaced in '{taken[0].parent}'. "
            "Choose another place, or pass overwrite=True (--overwrite)."
        )


def write_files(contents: Mapping[Path, bytes], overwrite: bool = False) -> None:
    """Write every file beside its target, and rename them only when all are on disk.

    A full disk or an interruption therefore leaves what was there before.
    """
    if not overwrite:
        refuse_existing(list(contents))
    if folders := [path for path in contents if path.is_dir()]:
        raise ValueError(f"{listed(folders)} is a folder, not a file. Choose another place.")
    with ExitStack() as cleanup:
        staged = {}
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory(prefix=".pgmkit-", dir=path.parent)
            staged[path] = Path(cleanup.enter_context(scratch)) / path.name
            staged[path].write_bytes(content)
        for path, finished in staged.items():
            finished.replace(path)
