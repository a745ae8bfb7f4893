"""What all the parts of one SparkSession share."""

from collections.abc import Callable
from typing import Any

from crossings import script
from crossings.messages import Node
from crossings.wire import Json
from pyspark.context import SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.sql.conf import RuntimeConfig
from pyspark.sql.views import Views


class Link:
    _latest: "Link | None" = None

    def __init__(self, session: Any, context: SparkContext, find_table: Callable[[list[str]], Node | None]) -> None:
        self.session = session
        self.context = context
        self.conf = RuntimeConfig(context)
        self.views = Views()
        self.saved_schemas: dict[str, Any] = {}  # of saveAsTable, by name in lower case
        self.find_table = find_table
        self.functions: dict[str, Callable[..., Node]] = {}  # the registered ones, by name in lower case
        Link._latest = self

    @classmethod
    def if_active(cls) -> "Link | None":
        alive = cls._latest and cls._latest.context is SparkContext._active_spark_context
        return cls._latest if alive else None

    @classmethod
    def active(cls) -> "Link":
        if link := cls.if_active():
            return link
        raise PySparkRuntimeError(
            "SparkContext or SparkSession should be created first.", "SESSION_OR_CONTEXT_NOT_EXISTS"
        )

    def ask(self, kind: str, /, **fields: Any) -> Json:
        return self.context._engine.ask(kind, line=script.current_line(), **fields)
