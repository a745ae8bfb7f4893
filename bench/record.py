"""Records the runs that come with the lessons: real Spark's event logs, and our own runs where a setup asks for them.
Nothing else should be running on the machine."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from limited_links import Cluster, limited_cluster
from spark_logs import Round, cut
from spark_setup import use_spark

type Json = dict[str, Any]

BENCH = Path(__file__).resolve().parent
PROGRAM = BENCH.parent / "build" / "crossings"
NETWORK = "spark.crossings.network"
# As the built-in engine has them, so that both run on the same cluster.
DEFAULTS = {"spark.executor.memory": "512m", "spark.executor.cores": "1", "spark.default.parallelism": "2"}
LOGGING = {
    "spark.ui.enabled": "false",
    "spark.log.level": "ERROR",
    "spark.eventLog.enabled": "true",
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
    "spark.eventLog.logBlockUpdates.enabled": "true",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
}


def is_set_at_start(setting: str) -> bool:
    return setting.startswith("spark.") and not setting.startswith(("spark.sql.", "spark.crossings.warm"))


def classes_of(variant: Json) -> str | None:
    """What a Scala twin compiles into its package. A shell can hold only one version of a class."""
    if "scala" not in variant:
        return None
    pasted = re.search(r"(?s):paste.*\nEND\n", Path(variant["scala"]).read_text())
    return pasted[0] if pasted else ""


def plan_of(lesson: Json, setup: Json, variants: list[Json]) -> list[Json]:
    """The variants take turns. Round 0 starts the workers and warms the JVM, and is not kept."""
    usual = {variant["name"]: variant["args"] for variant in lesson["variants"]}
    plan = []
    for number in range(setup["rounds"] + 1):
        for variant in variants:
            conf = {name: value for name, value in variant["conf"].items() if not is_set_at_start(name)}
            is_too_long_to_spare = number == 0 and setup["rounds"] == 1
            args = usual[variant["name"]] if is_too_long_to_spare else variant["args"]
            plan.append(variant | {"round": number, "conf": conf, "args": args})
    return plan


def shell_script(plan: list[Json]) -> str:
    lines = [f":load {BENCH / 'spark_rounds.scala'}"]
    for twin in dict.fromkeys(step["scala"] for step in plan):
        lines.append(f":load {twin}")
        calls = {step["name"]: step["args"] for step in plan if step["scala"] == twin}
        for name, args in calls.items():
            knobs = ", ".join(f"{knob[2:]} = {value}" for knob, value in zip(args[::2], args[1::2], strict=True))
            lines.append(f"def run_{name}() = job({knobs})")
    rounds = []
    for step in plan:
        conf = ", ".join(f'"{name}" -> "{value}"' for name, value in step["conf"].items())
        rounds.append(f'timeRound("{step["name"]}", {step["round"]}, Map({conf}))(run_{step["name"]}())')
    return "\n".join([*lines, "; ".join(rounds), ":quit\n"])


def cluster_for(settings: dict[str, str], scratch: Path) -> AbstractContextManager[Cluster]:
    if (rate := settings.get(NETWORK, "unlimited")) != "unlimited":
        return limited_cluster(rate, scratch)
    size = settings["spark.executor.memory"]
    megabytes = int(size[:-1]) * (1024 if size.endswith("g") else 1)
    return nullcontext(Cluster(f"local-cluster[2,1,{megabytes}]", []))


def run_application(settings: dict[str, str], plan: list[Json], scratch: Path) -> str:
    """Returns what it printed."""
    folder = Path(plan[0]["script"]).parent
    os.environ["PYTHONPATH"] = str(folder)
    os.environ["SPARK_LOCAL_DIRS"] = str(scratch)
    (scratch / "logs").mkdir()
    conf = settings | LOGGING | {"spark.eventLog.dir": str(scratch / "logs")}
    with cluster_for(settings, scratch) as cluster:
        options = ["--master", cluster.master, *(f"--conf={name}={value}" for name, value in conf.items())]
        if "scala" in plan[0]:
            command, given = ["spark-shell", *options], shell_script(plan)
        else:
            command, given = ["spark-submit", *options, str(BENCH / "spark_rounds.py"), json.dumps(plan)], ""
        done = subprocess.run(
            [*cluster.on_driver, *command], input=given, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            cwd=scratch, check=False,
        )  # fmt: skip
    return done.stdout


def record_on_spark(lesson: Json, setup: Json, target: Path) -> None:
    applications: dict[str, list[Json]] = defaultdict(list)
    for variant in setup["variants"]:
        settings = DEFAULTS | {name: value for name, value in variant["conf"].items() if is_set_at_start(name)}
        applications[json.dumps([settings, classes_of(variant)], sort_keys=True)].append(variant)
    for key, variants in applications.items():
        settings, plan = json.loads(key)[0], plan_of(lesson, setup, variants)
        with tempfile.TemporaryDirectory() as scratch:
            printed = run_application(settings, plan, Path(scratch))
            rounds = [Round(*json.loads(found)) for found in re.findall(r"ROUND (\[.*\])", printed)]
            outcomes = [(one.variant, one.failed) for one in rounds if one.number > 0]
            if outcomes != [(step["name"], step["fails"]) for step in plan if step["round"] > 0]:
                raise RuntimeError(f"{printed[-6000:]}\nOn Spark, {lesson['name']} does not end as it says.")
            log = next(Path(scratch, "logs").glob("[!.]*"))
            for step, one, events in zip(plan, rounds, cut(log, rounds), strict=True):
                if one.number > 0:
                    recorded_as = {"spark.crossings.recordedAs": f"{lesson['name']}:{one.variant}, {setup['label']}"}
                    (target / f"{one.variant}-{one.number}.zstd").write_bytes(
                        events.packed(f"{step['title']}, {setup['label']}", settings | step["conf"] | recorded_as)
                    )
        print(
            *dict.fromkeys(re.findall(r"^(?:total|cups|read back|counted|FAILED)\b.{0,150}", printed, re.M)), sep="; "
        )


def record_here(lesson: Json, setup: Json, target: Path) -> None:
    for number in range(1, setup["rounds"] + 1):
        for variant in setup["variants"]:
            options = [f"--conf={name}={value}" for name, value in variant["conf"].items()]
            options.append(f"--save={target / f'{variant["name"]}-{number}.crossings'}")
            command = [str(PROGRAM), "run", *options, f"{lesson['name']}:{variant['name']}", *variant["args"]]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    cli = argparse.ArgumentParser(prog="./dev record", description=__doc__)
    cli.add_argument("names", nargs="*", metavar="LESSON[:SETUP]", help="all by default")
    cli.add_argument("--spark", type=Path, required=True, help="a conda environment with PySpark")
    options = cli.parse_args()
    use_spark(options.spark.resolve())
    for lesson in json.loads(subprocess.check_output([PROGRAM, "lessons", "--json"])):
        for setup in lesson["recorded"]:
            name = f"{lesson['name']}:{setup['name']}"
            if options.names and name not in options.names and lesson["name"] not in options.names:
                continue
            print(name, flush=True)
            with tempfile.TemporaryDirectory() as draft:  # so that a failure leaves the earlier runs
                record_on_spark(lesson, setup, Path(draft))
                if setup["here"]:
                    record_here(lesson, setup, Path(draft))
                shutil.rmtree(setup["folder"], ignore_errors=True)
                shutil.copytree(draft, setup["folder"])
                os.chmod(setup["folder"], 0o755)


if __name__ == "__main__":
    main()
