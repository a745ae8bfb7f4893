"""Temporary views, and the tables that the script has saved."""

from typing import Any, NamedTuple

from crossings import standins
from crossings.errors import no_attribute
from crossings.messages import Node
from pyspark.sql import record_options
from pyspark.sql.link import Link
from pyspark.sql.readwriter import DataFrameReader


class Table(NamedTuple):
    name: str
    catalog: None
    namespace: list[str]
    description: None = None
    tableType: str = "TEMPORARY"
    isTemporary: bool = True


class Catalog:
    def __init__(self, link: Link) -> None:
        self._link = link

    def _find(self, parts: list[str]) -> Node | None:
        name, reader = ".".join(parts), DataFrameReader(self._link)
        if view := self._link.views.find(name):
            return view
        if len(parts) == 2 and parts[0].lower() in record_options.KNOWN:
            return reader.load(parts[1], parts[0])._relation
        if standins.find(name):
            return reader.schema(self._link.saved_schemas.get(name.lower())).parquet(name)._relation
        return None

    def tableExists(self, tableName: str) -> bool:
        return tableName.lower() in self._link.views.names or tableName.lower() in self._link.saved_schemas

    def listTables(self) -> list[Table]:
        return [Table(name, None, []) for _, name in sorted(self._link.views.names.items()) if "." not in name]

    def dropTempView(self, viewName: str) -> bool:
        return self._link.views.drop(viewName)

    def dropGlobalTempView(self, viewName: str) -> bool:
        return self.dropTempView(f"global_temp.{viewName}")

    def cacheTable(self, tableName: str) -> None:
        DataFrameReader(self._link).table(tableName).cache()

    def uncacheTable(self, tableName: str) -> None:
        DataFrameReader(self._link).table(tableName).unpersist()

    _UNSUPPORTED = """clearCache createTable currentCatalog currentDatabase databaseExists functionExists getTable
    isCached listCatalogs listColumns listDatabases listFunctions refreshTable setCurrentDatabase"""

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)
