"""Runs random queries here and on real Spark, and prints as cases those whose answers differ."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from query_generator import SETUP, cases
from spark_setup import use_spark

ROOT = Path(__file__).resolve().parents[1]
ANSWERING = ROOT / "tests" / "reference" / "scripts" / "answer_cases.py"


def answers(command: list[str | Path], file: Path) -> list[str]:
    done = subprocess.run([*command, ANSWERING, file], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command[0]} ended with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout.split("\n=== ")[1:]


def main() -> None:
    cli = argparse.ArgumentParser(prog="./dev compare", description=__doc__)
    cli.add_argument("spark", type=lambda path: Path(path).resolve(), help="a conda environment with PySpark")
    cli.add_argument("--seed", type=int, default=random.randrange(10**9), help="a fresh one by default")
    cli.add_argument("--count", type=int, default=500)
    options = cli.parse_args()
    os.environ["TZ"] = "UTC"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        file = Path(scratch, "random.cases")
        file.write_text(cases(options.seed, options.count))
        ours = answers([ROOT / "build" / "crossings", "run"], file)
        use_spark(options.spark)
        # spark-submit would mix the script's errors into its output.
        os.environ["PYSPARK_SUBMIT_ARGS"] = "--driver-memory=2g --conf=spark.ui.enabled=false pyspark-shell"
        sparks = answers([options.spark / "bin" / "python"], file)
    differing = [theirs for mine, theirs in zip(ours, sparks, strict=True) if mine != theirs]
    print(f"Seed {options.seed}: {len(differing)} of {options.count} differ.", file=sys.stderr)
    if differing:
        print(SETUP, *differing, sep="\n=== ")
        raise SystemExit(1)


if __name__ == "__main__":
    main()
