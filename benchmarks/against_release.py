"""Today's time over the first release's, in one run, on the same installed packages.

    python benchmarks/against_release.py first-run   # `kedro run`, with the embedded models
    python benchmarks/against_release.py large       # 100,000 synthetic cells and a panel

Run the default audit once beforehand, so that no download is timed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scale import write_study

COMMITS = {"released": "0c92546", "today": "HEAD"}
ROOT = Path(__file__).parents[1]


def measure(commit, arguments, folder):
    folder.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    env = os.environ | {"PYTHONPATH": str(folder / "src")}
    command = [Path(sys.executable).with_name(arguments[0]), *arguments[1:]]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The run of {commit} failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["first-run", "large"])
    with tempfile.TemporaryDirectory() as scratch:
        arguments = ["kedro", "run"]
        if parser.parse_args().job == "large":
            study = write_study(Path(scratch, "large"), 100_000, np.random.default_rng(0))
            arguments = ["reasonpath", "audit", study]
        found = {name: measure(at, arguments, Path(scratch, name)) for name, at in COMMITS.items()}
    for name, (wall, cpu, memory) in found.items():
        print(f"{name}: {wall:.0f} s, {cpu:.0f} s of CPU, {memory:.2f} GB")
    wall, cpu, _ = np.divide(found["today"], found["released"])
    print(f"ratio: {wall:.2f} in time, {cpu:.2f} in CPU")


if __name__ == "__main__":
    main()
