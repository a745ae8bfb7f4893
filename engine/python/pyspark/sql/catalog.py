"""Temporary views."""

from typing import TYPE_CHECKING, Any, NamedTuple

from crossings.errors import no_attribute
from pyspark.errors import AnalysisException

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame


class Table(NamedTuple):
    name: str
    catalog: None
    namespace: list[str]
    description: None = None
    tableType: str = "TEMPORARY"
    isTemporary: bool = True


class Catalog:
    def __init__(self) -> None:
        self._tables: dict[str, Any] = {}  # the schemas of those that were saved
        self._views: dict[str, tuple[str, DataFrame]] = {}

    def _add(self, name: str, frame: "DataFrame", replaces: bool) -> None:
        if not replaces and self.tableExists(name):
            message = f"Cannot create the temporary view `{name}` because it already exists."
            raise AnalysisException(message, "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS")
        self._views[name.lower()] = name, frame

    def tableExists(self, tableName: str) -> bool:
        return tableName.lower() in self._views | self._tables

    def listTables(self) -> list[Table]:
        return [Table(name, None, []) for _, (name, _) in sorted(self._views.items()) if "." not in name]

    def dropTempView(self, viewName: str) -> bool:
        return self._views.pop(viewName.lower(), None) is not None

    def dropGlobalTempView(self, viewName: str) -> bool:
        return self.dropTempView(f"global_temp.{viewName}")

    def cacheTable(self, tableName: str) -> None:
        self._views[tableName.lower()][1].cache()

    def uncacheTable(self, tableName: str) -> None:
        self._views[tableName.lower()][1].unpersist()

    _UNSUPPORTED = """clearCache createTable currentCatalog currentDatabase databaseExists functionExists getTable
    isCached listCatalogs listColumns listDatabases listFunctions refreshTable setCurrentDatabase"""

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)
