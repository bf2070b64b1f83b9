"""Run the named benchmarks, or all of them, each in a new process on one thread."""

import argparse
import os
import pkgutil
import subprocess
import sys

import benchmarks

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS")

topics = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
topics = [name for name in topics if name not in ("__main__", "harness")]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
failed = []
for topic in parser.parse_args().topics or topics:
    if topic not in topics:
        parser.error(f"there is no benchmark {topic!r}; choose from {', '.join(topics)}")
    print(f"\n== {topic}", flush=True)
    command = [sys.executable, "-c", f"from benchmarks.{topic} import run; run()"]
    if subprocess.run(command, env=os.environ | dict.fromkeys(THREADS, "1")).returncode:
        failed.append(topic)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
