from collections.abc import Iterable
from typing import Any, Self

from crossings import engine


class SparkConf:
    def __init__(self, loadDefaults: bool = True) -> None:
        self._settings = dict(engine.connection.settings) if loadDefaults and engine.connection else {}

    def set(self, key: str, value: Any) -> Self:
        self._settings[key] = str(value)
        return self

    def setIfMissing(self, key: str, value: Any) -> Self:
        return self if self.contains(key) else self.set(key, value)

    def setMaster(self, value: str) -> Self:
        return self.set("spark.master", value)

    def setAppName(self, value: str) -> Self:
        return self.set("spark.app.name", value)

    def setExecutorEnv(self, key: str, value: str) -> Self:
        return self.set(f"spark.executorEnv.{key}", value)

    def setAll(self, pairs: Iterable[tuple[str, Any]]) -> Self:
        for key, value in pairs:
            self.set(key, value)
        return self

    def get(self, key: str, defaultValue: str | None = None) -> str | None:
        return self._settings.get(key, defaultValue)

    def getAll(self) -> list[tuple[str, str]]:
        return list(self._settings.items())

    def contains(self, key: str) -> bool:
        return key in self._settings

    def toDebugString(self) -> str:
        return "\n".join(f"{key}={value}" for key, value in sorted(self._settings.items()))
