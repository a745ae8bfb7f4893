import json
import os
import subprocess
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("CROSSINGS_BUILD", "build") / "crossings"
REFERENCE = ROOT / "tests" / "reference"
PRELUDE = "from pyspark import *; sc = SparkContext()\n"


@dataclass
class Run:
    status: int
    out: str
    err: str
    report: dict | None

    def bytes(self, boundary):
        return self.report["crossings"][boundary]["bytes"]

    def findings(self):
        return {finding["kind"]: finding for finding in self.report["findings"]}


class Program:
    """Runs the built program with a temporary folder of its own, so that whatever it leaves behind shows."""

    def __init__(self, folder):
        self.folder = folder
        self.scratch = folder / "tmp"
        self.scratch.mkdir()
        self.env = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
        self.env |= {"TMPDIR": str(self.scratch), "XDG_CONFIG_HOME": str(folder / "config")}
        self.launcher = []

    def start(self, *arguments):
        pipe = subprocess.PIPE
        command = [*self.launcher, PROGRAM, *map(str, arguments)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": pipe, "stderr": pipe}
        return subprocess.Popen(command, cwd=self.folder, env=self.env, encoding="utf-8", errors="replace", **streams)

    def __call__(self, *arguments):
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        process = self.start(*arguments)
        out, err = process.communicate(timeout=300)
        return Run(process.returncode, out, err, json.loads(report.read_text()) if report.exists() else None)

    def run(self, script, *arguments, conf=None, options=()):
        settings = [f"--conf={key}={value}" for key, value in (conf or {}).items()]
        return self("run", "--report", "report.json", *settings, *options, script, *arguments)

    def write(self, body, prelude=PRELUDE):
        """The body's first line is line 2 of the script."""
        script = self.folder / "job.py"
        script.write_text(prelude + textwrap.dedent(body).lstrip("\n"))
        return script

    def code(self, body, prelude=PRELUDE, **options):
        return self.run(self.write(body, prelude), **options)

    def processes(self):
        found = []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            try:
                if f"TMPDIR={self.scratch}\0".encode() in environment.read_bytes():
                    found.append(int(environment.parent.name))
            except OSError:
                continue
        return found

    def assert_clean(self):
        deadline = time.monotonic() + 10
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.02)
        assert not self.processes()
        assert not list(self.scratch.glob("crossings*"))
        assert not list(self.folder.rglob(".crossings-draft*"))


def course_in(page):
    """The words and beats of a published page."""
    return json.loads(page.read_text().partition('id="course">')[2].partition("</script>")[0])


@pytest.fixture
def crossings(tmp_path):
    program = Program(tmp_path)
    yield program
    program.assert_clean()
