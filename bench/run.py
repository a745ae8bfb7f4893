"""Times the product. With --spark, also runs the same scripts on real Spark, in turns."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from spark_setup import use_spark

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build" / "crossings"
SCRIPTS = ROOT / "tests" / "reference" / "scripts"
TIMES = 3
QUERY_SETTINGS = ["--conf=spark.sql.adaptive.enabled=false", "--conf=spark.sql.shuffle.partitions=4"]
MANY_TASKS = "from pyspark import SparkContext\nSparkContext().range(100_000, numSlices=100_000).sum()\n"
JOBS = """01_closure_capture bound_method; 02_udf_kinds pandas; 03_results_to_driver collect; 04_cache_formats rdd
05_group_vs_reduce group; 06_dataframe_shuffle join; 07_skewed_shuffle skewed; 08_spill python_group
09_lookup_join dict_udf; 10_with_column_loop loop; 11_setup_cost map; 12_unpicklable_capture fixed
13_storage_levels evict; 14_accumulators action
01_closure_capture bound_method --rows 100000 --partitions 20 --scale 5; 04_cache_formats rdd --rows 3000000
02_udf_kinds python --rows 20000000; 02_udf_kinds pandas --rows 20000000; 02_udf_kinds arrow --rows 20000000
02_udf_kinds native --rows 100000000; 03_results_to_driver aggregate --rows 20000000
04_cache_formats dataframe --rows 10000000; 06_dataframe_shuffle join --rows 20000000; 08_spill sort --rows 5000000"""

type Command = Sequence[str | Path]


def timed(command: Command, fails: bool = False) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if bool(done.returncode) != fails:
        raise SystemExit(f"{command} ended with {done.returncode}:\n{done.stderr}")
    return time.perf_counter() - began, done.stdout


def measured(command: Command) -> tuple[float, str, float]:
    """Also gives the peak proportional set size of all its processes together, in MiB."""
    with ThreadPoolExecutor() as pool:
        running, peak = pool.submit(timed, command), 0
        while not wait([running], 0.25).done:
            peak = max(peak, sum(map(proportional_size, descendants(os.getpid()))))
        return *running.result(), peak / 1024


def descendants(pid: int) -> list[int]:
    with suppress(OSError):
        children = [
            int(one) for task in Path(f"/proc/{pid}/task").iterdir() for one in (task / "children").read_text().split()
        ]
        return children + [one for child in children for one in descendants(child)]
    return []


def proportional_size(pid: int) -> int:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return 0


def spread(seconds: Sequence[float]) -> str:
    return f"{statistics.median(seconds):.2f}" + (f" ({min(seconds):.2f}–{max(seconds):.2f})" if seconds[1:] else "")


def repeated(command: Command, fails: bool = False) -> str:
    return spread([timed(command, fails)[0] for _ in range(TIMES)])


def table(*header: str) -> None:
    print()
    row(*header)
    row(*["---"] * len(header))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def lessons() -> None:
    table("Lesson", "Slowest variant, whole process (s)")
    for lesson in json.loads(timed([PROGRAM, "lessons", "--json"])[1]):
        times = []
        for variant in lesson["variants"]:
            settings = [f"--conf={key}={value}" for key, value in variant["conf"].items()]
            times.append(repeated([PROGRAM, "run", *settings, variant["script"], *variant["args"]], variant["fails"]))
        row(lesson["name"], max(times))


def waits() -> None:
    table("Lesson", "Longest wait for a beat (ms)")
    for line in timed([ROOT / "build" / "bench" / "window_bench", "--course"])[1].splitlines():
        row(json.loads(line)["lesson"], f"{json.loads(line)['wait']:.0f}")


def window() -> None:
    Path("many.py").write_text(MANY_TASKS)
    lesson = ROOT / "resources" / "lessons" / "group-vs-reduce" / "group.py"
    table("Recording", "Run (s)", "Open (s)", "Frame, median (ms)", "Frame, 99% (ms)", "Slowest seek (ms)")
    for name, script in (("A lesson", lesson), ("100,000 tasks", Path("many.py"))):
        file = f"{script.stem}.crossings"
        run = timed([PROGRAM, "run", "--save", file, script])[0]
        lines = timed([ROOT / "build" / "bench" / "window_bench", file])[1].splitlines()
        tabs = [json.loads(line) for line in lines]
        worst = [(max(tabs, key=lambda tab, key=key: tab[key]), key) for key in ("median", "p99", "seek")]  # type: ignore[misc]
        opening = timed([PROGRAM, "report", file])[0]
        row(name, f"{run:.2f}", f"{opening:.2f}", *(f"{tab[key]:.1f} ({tab['tab']})" for tab, key in worst))
    table("Export of the lesson", "Seconds")
    for view, name in (
        ("map", "a.png"),
        ("boundaries", "a.svg"),
        ("steps", "a.pdf"),
        ("map", "a.gif"),
        ("map", "a.mp4"),
    ):
        row(
            f"{view}, {name[2:]}",
            repeated([PROGRAM, "export", "group.crossings", "--view", view, "-o", name, "--length", "10"]),
        )


def publishing() -> None:
    table("Published", "Seconds", "MB")
    for subject, name in (
        ("group-vs-reduce", "a.html"),
        ("group-vs-reduce", "a.pptx"),
        ("who-killed-that-job", "a.pptx"),
        ("course", "a.html"),
    ):
        seconds = timed([PROGRAM, "publish", subject, "-o", name])[0]
        row(f"{subject}, {name[2:]}", f"{seconds:.1f}", f"{Path(name).stat().st_size / 1e6:.1f}")


def our_job_time() -> float:
    if not (jobs := json.loads(Path("report.json").read_text())["jobs"]):
        return 0
    first, last = (
        datetime.fromisoformat(moment[:-3]) for moment in (jobs[0]["submissionTime"], jobs[-1]["completionTime"])
    )
    return (last - first).total_seconds()


def sparks_job_time() -> float:
    log = max(Path("logs").iterdir())
    events = [json.loads(line) for line in log.read_text().splitlines() if '"SparkListenerJob' in line[:40]]
    return float(events[-1]["Completion Time"] - events[0]["Submission Time"]) / 1000


def jobs(spark: Path | None, times: int) -> None:
    Path("logs").mkdir()
    shared = ["--conf=spark.master=local[2]", *QUERY_SETTINGS]
    logging = [
        "ui.enabled=false",
        "eventLog.enabled=true",
        "eventLog.dir=logs",
        "eventLog.compress=false",
        "eventLog.rolling.enabled=false",
    ]
    theirs = ["Spark: process", "job", "peak", "Ratios: process, job"] if spark else []
    table("Script", "Process (s)", "Job (s)", "Peak (MiB)", *theirs)
    for job in JOBS.replace("\n", ";").split(";"):
        name, *given = job.split()
        script, arguments = f"{name}.py", ["--variant", *given]
        rounds = []
        for _ in range(times):
            whole, answer, peak = measured(
                [PROGRAM, "run", "--report=report.json", *shared, SCRIPTS / script, *arguments]
            )
            rounds.append([whole, our_job_time(), peak])
            if spark:
                options = [*shared, *(f"--conf=spark.{setting}" for setting in logging)]
                whole, printed, peak = measured(["spark-submit", *options, SCRIPTS / script, *arguments])
                if any(line not in printed for line in answer.splitlines()):
                    raise SystemExit(f"{job}: the answers differ")
                rounds[-1] += [whole, sparks_job_time(), peak]
        columns = list(zip(*rounds, strict=True))
        medians = [statistics.median(column) for column in columns]
        ratios = [f"{medians[3] / medians[0]:.1f}×, {medians[4] / medians[1]:.1f}×"] if spark else []
        cells = [
            (f"{max(column):,.0f}" if max(column) else "–") if at % 3 == 2 else spread(column)
            for at, column in enumerate(columns)
        ]
        row(f"{script[:2]} {' '.join(arguments[1:])}", *cells, *ratios)


def sizes() -> None:
    """Against what Spark is recorded to have written."""
    table("Script", "Boundary", "Here (B)", "Spark (B)", "Difference")
    for case in json.loads((SCRIPTS.parent / "expected" / "cases.json").read_text()):
        theirs = {
            "shuffle": sum(stage["shuffleWriteBytes"] for stage in case["stages"]),
            "fromPython": case["python"].get("pythonDataReceived", 0),
            "cache": sum(rdd["memoryBytes"] for rdd in case["cached"]),
        }
        if max(theirs.values()) >= 1000:
            settings = [f"--conf={key}={value}" for key, value in case["conf"].items()]
            timed(
                [PROGRAM, "run", "--report=report.json", *settings, SCRIPTS / case["script"], *case["args"]],
                bool(case["exitCode"]),
            )
            report, boundary = json.loads(Path("report.json").read_text()), max(theirs, key=theirs.__getitem__)
            ours = (
                report["executors"][0]["memoryUsed"] if boundary == "cache" else report["crossings"][boundary]["bytes"]
            )
            row(
                f"{case['name'][:2]} {case['args'][1]}",
                boundary,
                f"{ours:,}",
                f"{theirs[boundary]:,}",
                f"{ours / theirs[boundary] - 1:+.1%}",
            )


def families() -> None:
    table("Work on a million rows", "Job time (s)")
    print(timed([PROGRAM, "run", "--conf=spark.master=local[2]", ROOT / "bench" / "families.py"])[1], end="")


def log(path: Path) -> None:
    table("Event log", "Load (s)", "Peak (MiB)")
    runs = [measured([PROGRAM, "report", path]) for _ in range(TIMES)]
    row(path.name, spread([seconds for seconds, _, _ in runs]), f"{max(peak for _, _, peak in runs):,.0f}")


def tpch(folder: Path, spark: Path | None) -> None:
    command: Command = ["--conf=spark.master=local[2]", *QUERY_SETTINGS, ROOT / "bench" / "tpch.py", folder]
    ours = [json.loads(line) for line in timed([PROGRAM, "run", *command])[1].splitlines()]
    if not spark:
        table("TPC-H query", "Seconds")
        for query in ours:
            row(str(query["query"]), f"{query['seconds']:.2f}")
        return
    printed = timed(["spark-submit", "--driver-memory=2g", "--conf=spark.ui.enabled=false", *command])[1]
    table("TPC-H query", "Seconds", "Spark", "Ratio")
    for query, sparks in zip(ours, map(json.loads, printed.splitlines()), strict=True):
        if query["answer"] != sparks["answer"]:
            raise SystemExit(f"Query {query['query']}: the answers differ")
        seconds = query["seconds"], sparks["seconds"]
        row(str(query["query"]), *(f"{one:.2f}" for one in seconds), f"{seconds[1] / seconds[0]:.1f}×")


def main() -> None:
    cli = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    cli.add_argument(
        "parts",
        nargs="*",
        choices=["lessons", "waits", "window", "publishing", "families", "sizes", "jobs"],
        help="all by default",
    )
    cli.add_argument("--spark", type=lambda path: Path(path).resolve(), help="a conda environment with PySpark")
    cli.add_argument("--rounds", type=int, default=TIMES, help="for each job")
    cli.add_argument(
        "--log", type=lambda path: Path(path).resolve(), help="an event log to time, in place of the parts"
    )
    cli.add_argument(
        "--tpch", type=lambda path: Path(path).resolve(), help="a folder of .tbl and .sql files, in place of the parts"
    )
    options = cli.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ |= {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": scratch, "XDG_DATA_HOME": scratch}
        parts: dict[str, Callable[[], None]] = {
            "lessons": lessons,
            "waits": waits,
            "window": window,
            "publishing": publishing,
            "families": families,
            "sizes": sizes,
            "jobs": lambda: jobs(options.spark, options.rounds),
        }
        if options.spark:
            use_spark(options.spark)
        for part in () if options.log or options.tpch else options.parts or parts:
            parts[part]()
        if options.log:
            log(options.log)
        if options.tpch:
            tpch(options.tpch, options.spark)


if __name__ == "__main__":
    main()
