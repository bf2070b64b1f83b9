"""Slow work off the kernel's main thread, where only the newest request counts."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from pgmkit._progress import Report


class Cancelled(BaseException):
    """Raised from a progress report to unwind a run that nobody is waiting for any more."""


class Worker:
    """Runs one job at a time. A new job stops the running one at its next progress report."""

    def __init__(self, on_progress: Report) -> None:
        self._on_progress = on_progress
        self._thread = ThreadPoolExecutor(1, "pgmkit")
        self._stale = threading.Event()
        self._job: Future | None = None

    def submit(self, job: Callable[[Report], None]) -> None:
        self.cancel()
        self._stale = stale = threading.Event()

        def report(stage: str, fraction: float) -> None:
            if stale.is_set() or not threading.main_thread().is_alive():
                raise Cancelled
            self._on_progress(stage, fraction)

        def run() -> None:
            if not stale.is_set():
                job(report)

        self._job = self._thread.submit(run)

    def cancel(self) -> None:
        self._stale.set()

    def wait(self) -> None:
        """Return when the newest job has ended. Ctrl-C cancels it."""
        try:
            while (job := self._job) is not None:
                job.exception()
                if job is self._job:
                    return
        except KeyboardInterrupt:
            self.cancel()
            raise
