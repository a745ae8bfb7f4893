"""A standalone Spark cluster of three machines, each a network namespace whose link tc limits. It needs root."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

_ADDRESSES = ["10.77.0.1", "10.77.0.2", "10.77.0.3"]  # the driver's, and two workers'


class Cluster(NamedTuple):
    master: str
    on_driver: list[str]  # goes before a command that is to run on the driver's machine


def _run(command: str) -> None:
    subprocess.run(command.split(), check=True)


def _add_namespace(name: str, undo: ExitStack) -> None:
    _run(f"ip netns add {name}")
    undo.callback(_run, f"ip netns delete {name}")
    _run(f"ip -n {name} link set lo up")


def _connect(machine: str, address: str, switch: str, port: str, rate: str) -> None:
    _run(f"ip -n {switch} link add {port} type veth peer name wire netns {machine}")
    _run(f"ip -n {switch} link set {port} master hub up")
    _run(f"ip -n {machine} address add {address}/24 dev wire")
    _run(f"ip -n {machine} link set wire up")
    for namespace, device in ((machine, "wire"), (switch, port)):  # what it sends, and what it receives
        _run(f"tc -n {namespace} qdisc add dev {device} root tbf rate {rate} burst 16kb latency 400ms")


@contextmanager
def limited_cluster(rate: str, scratch: Path) -> Iterator[Cluster]:
    switch = f"crossings-{os.getpid()}"
    master = f"spark://{_ADDRESSES[0]}:7077"
    with ExitStack() as undo:
        _add_namespace(switch, undo)
        _run(f"ip -n {switch} link add hub up type bridge")
        entries = []
        for number, address in enumerate(_ADDRESSES):
            machine = f"{switch}-{number}"
            _add_namespace(machine, undo)
            _connect(machine, address, switch, f"port{number}", rate)
            entries.append(
                ["ip", "netns", "exec", machine, "env", f"SPARK_LOCAL_IP={address}", f"SPARK_LOCAL_HOSTNAME={address}"]
            )
            role = (
                ["worker.Worker", "--cores", "1", "--work-dir", str(scratch / machine), master]
                if number
                else ["master.Master"]
            )
            command = [*entries[-1], "spark-class", f"org.apache.spark.deploy.{role[0]}", "--host", address, *role[1:]]
            daemon = undo.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
            undo.callback(daemon.terminate)
        yield Cluster(master, entries[0])
