from typing import Any

from crossings import task
from crossings.errors import no_attribute


class TaskContext:
    @classmethod
    def get(cls) -> "TaskContext | None":
        return cls() if task.running else None

    def partitionId(self) -> int:
        return int(task.current().header["partition"])

    def stageId(self) -> int:
        return int(task.current().header["stage"])

    def attemptNumber(self) -> int:
        return int(task.current().header["attempt"])

    def taskAttemptId(self) -> int:
        return int(task.current().header["task"])

    _UNSUPPORTED = "cpus getLocalProperty resources"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)
