"""df.na and df.stat, describe and summary."""

from functools import reduce
from typing import Any

from crossings.errors import no_attribute
from pyspark.errors import AnalysisException, PySparkValueError
from pyspark.sql import types as t
from pyspark.sql.column import Column, call, lit, named
from pyspark.sql.results import Results

_REALS = (t.FloatType, t.DoubleType)


def _suits(value: Any, kind: t.DataType) -> bool:
    return isinstance(
        kind, t.BooleanType if isinstance(value, bool) else t.StringType if isinstance(value, str) else t.NumericType
    )


def _known(column: Column, kind: t.DataType) -> Column:
    """Null for NaN too."""
    return call("when", ~column.isNaN(), column) if isinstance(kind, _REALS) else column


class DataFrameNaFunctions[Rows: Results]:
    def __init__(self, df: Rows) -> None:
        self.df = df

    def _chosen(self, subset: Any, skips_nested: bool = False) -> list[str]:
        if subset is None:
            return [name.lower() for name in self.df.columns]
        chosen = []
        for name in [subset] if isinstance(subset, str) else subset:
            (found,) = self.df.select(name).columns
            if self.df[name]._node.kind == "FrameColumn":
                chosen.append(found.lower())
            elif not skips_nested:
                message = f"The replace function does not support nested column {name}."
                raise AnalysisException(message, "UNSUPPORTED_FEATURE.REPLACE_NESTED_COLUMN")
        return chosen

    def _changed(self, change: Any) -> Rows:
        pairs = zip(self.df._references(), self.df.schema, strict=True)
        made = [(change(column, field.name.lower(), field.dataType), column, field.name) for column, field in pairs]
        return self.df.select([old if new is None else new.alias(name) for new, old, name in made])

    def drop(self, how: str = "any", thresh: int | None = None, subset: Any = None) -> Rows:
        if how not in ("any", "all"):
            raise PySparkValueError(f"Value for `how` must be 'any' or 'all', got '{how}'.", "VALUE_NOT_ANY_OR_ALL")
        columns = (
            self.df._references()
            if subset is None
            else list(map(named, [subset] if isinstance(subset, str) else subset))
        )
        pairs = zip(columns, self.df.select(columns).schema, strict=True)
        known = [_known(column, field.dataType).isNotNull().cast("int") for column, field in pairs]
        least = thresh if thresh is not None else len(known) if how == "any" else 1
        return self.df.where(reduce(Column.__add__, known, lit(0)) >= least)

    def fill(self, value: Any, subset: Any = None) -> Rows:
        by_name = isinstance(value, dict)
        chosen = self._chosen(list(value)) if by_name else self._chosen(subset, skips_nested=True)
        values = dict(zip(chosen, value.values() if by_name else [value] * len(chosen), strict=True))

        def filled(column: Column, name: str, kind: t.DataType) -> Column | None:
            if name not in values or not (by_name or _suits(value, kind)):
                return None
            return call("coalesce", _known(column, kind), lit(values[name]).cast(kind))

        return self._changed(filled)

    def replace(self, to_replace: Any, value: Any = None, subset: Any = None) -> Rows:
        if not isinstance(to_replace, dict):
            olds = list(to_replace) if isinstance(to_replace, list | tuple) else [to_replace]
            to_replace = dict(zip(olds, value if isinstance(value, list | tuple) else [value] * len(olds), strict=True))
        chosen = self._chosen(subset)

        def replaced(column: Column, name: str, kind: t.DataType) -> Column | None:
            if name not in chosen or not to_replace or not _suits(next(iter(to_replace)), kind):
                return None
            branches = [part for old, new in to_replace.items() for part in (column == old, lit(new).cast(kind))]
            return call("when", *branches, column)

        return self._changed(replaced)


class DataFrameStatFunctions:
    def __init__(self, df: Results) -> None:
        self.df = df

    def _of_pair(self, function: str, *names: str) -> Any:
        return self.df._aggregate(
            [call(function, *(call("coalesce", named(name).cast("double"), 0.0) for name in names))]
        ).first()[0]

    def corr(self, col1: str, col2: str, method: str = "pearson") -> float:
        return float("nan") if (found := self._of_pair("corr", col1, col2)) is None else float(found)

    def cov(self, col1: str, col2: str) -> float:
        return float(self._of_pair("covar_samp", col1, col2) or 0)

    def approxQuantile(self, col: Any, probabilities: Any, relativeError: float) -> Any:
        if relativeError < 0 or not all(0 <= share <= 1 for share in probabilities):
            raise ValueError("The probabilities must be from 0 to 1, and `relativeError` must not be negative.")
        names = [col] if isinstance(col, str) else col
        for field in self.df.select(names).schema:
            if not isinstance(field.dataType, t.NumericType):
                raise ValueError(
                    f"Quantile calculation for column {field.name} with data type {field.dataType} is not supported."
                )
        columns = [_known(named(name).cast("double"), t.DoubleType()) for name in names]
        shares = list(map(float, probabilities))
        found = self.df._aggregate(
            call("approx_quantile", one, shares, float(relativeError)) for one in columns
        ).first()
        return (found[0] or []) if isinstance(col, str) else [one or [] for one in found]

    def crosstab(self, col1: str, col2: str) -> Any:
        return self.df.crosstab(col1, col2)  # type: ignore[attr-defined]

    _UNSUPPORTED = "freqItems sampleBy"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)


def summary[Rows: Results](df: Rows, statistics: tuple[str, ...]) -> Rows:
    def figure(statistic: str, column: Column) -> Column:
        if statistic.endswith("count_distinct"):
            return call("count", column, distinct=True) if statistic == "count_distinct" else call(statistic, column)
        if not statistic.endswith("%") and statistic not in ("count", "mean", "stddev", "min", "max"):
            raise AnalysisException(f"The statistic '{statistic}' is not recognized.", "UNRECOGNIZED_STATISTIC")
        number = column.try_cast("double") if statistic not in ("count", "min", "max") else column
        if statistic.endswith("%"):
            return call("percentile_approx", column if id(column) in numeric else number, float(statistic[:-1]) / 100)
        return call(statistic, column if id(column) in numeric else number)

    pairs = list(zip(df._references(), df.schema, strict=True))
    numeric = {id(column) for column, field in pairs if isinstance(field.dataType, t.NumericType)}
    kept = [(column, field.name) for column, field in pairs if isinstance(field.dataType, t.NumericType | t.StringType)]
    rows = [
        call(
            "struct",
            lit(one).alias("summary"),
            *(figure(one.lower(), column).cast("string").alias(name) for column, name in kept),
        )
        for one in statistics
    ]
    whole = df._aggregate([call("array", *rows).alias("rows"), call("count", 1)])
    return whole.select(call("explode", named("rows"))).select("col.*")
