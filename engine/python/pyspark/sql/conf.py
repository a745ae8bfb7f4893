from typing import Any

from crossings.errors import UnsupportedError
from pyspark.context import SparkContext
from pyspark.errors import AnalysisException, SparkException

_FIXED_AT_START = """broadcast default driver dynamicAllocation eventLog executor io kryo kryoserializer memory network
    python rdd rpc scheduler serializer shuffle speculation storage task ui"""
_MISSING = object()


def as_setting(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


class RuntimeConfig:
    def __init__(self, context: SparkContext) -> None:
        self._context = context
        self._settings = dict(context._conf.getAll())
        self._change({})

    def _change(self, settings: dict[str, str], unset: tuple[str, ...] = ()) -> None:
        """The engine checks them, and answers with those in force."""
        self._in_force = self._context._engine.ask("Configure", settings=settings, unset=unset)
        self._settings = {key: value for key, value in (self._settings | settings).items() if key not in unset}
        self._context._zone = self._in_force.get("spark.sql.session.timeZone", "")

    def _is_on(self, name: str) -> bool:
        return bool(self.get(f"spark.sql.{name}").strip().lower() == "true")

    def isModifiable(self, key: str) -> bool:
        return key.startswith("spark.sql.")

    def set(self, key: str, value: Any) -> None:
        if key.startswith("spark.") and key.split(".")[1] in _FIXED_AT_START.split():
            error = AnalysisException(
                f'Cannot modify the value of the Spark config: "{key}". SQLSTATE: 46110', "CANNOT_MODIFY_CONFIG"
            )
            error.add_note(
                "Real Spark 4.1 fails here too: this setting is read once, when the session starts. Write "
                f'SparkSession.builder.config("{key}", {value!r}).getOrCreate().'
            )
            raise error
        self._change({key: as_setting(value)})

    def get(self, key: str, default: Any = _MISSING) -> Any:
        if default is _MISSING and key not in self._settings and key not in self._in_force:
            if key.startswith("spark.sql."):
                raise UnsupportedError(f"reading the default of {key}")
            raise SparkException(f'The SQL config "{key}" cannot be found.', "SQL_CONF_NOT_FOUND")
        return self._settings.get(
            key, self._in_force[key] if default is _MISSING and key in self._in_force else default
        )

    def unset(self, key: str) -> None:
        self._change({}, (key,))

    @property
    def getAll(self) -> dict[str, str]:
        return dict(self._settings)
