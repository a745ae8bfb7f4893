"""The DataFrame API, one small case after another. Its expected output is real Spark's."""

import datetime as dt
import sys
from collections.abc import Iterator
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

spark = (
    SparkSession.builder.config("spark.sql.shuffle.partitions", 3)
    .config("spark.sql.adaptive.enabled", False)
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.default.parallelism", 2)
    .getOrCreate()
)
folder = sys.argv[1]
c, nan = F.col, float("nan")
make = spark.createDataFrame
people = make(
    [
        (1, "Ann", 34.5, "red", dt.date(2020, 2, 29), ["a", "b"], {"x": 1}, (1, "one")),
        (2, "bob", None, "blue", None, [], {}, (2, None)),
        (3, None, nan, "red", dt.date(1969, 12, 31), None, None, None),
        (4, "日本語 é\n", -0.0, None, dt.date(2024, 1, 1), ["c", None], {"y": None}, (4, "four")),
        (5, "a name far longer than twenty", 1e21, "blue", dt.date(2000, 1, 1), ["d"], {"x": 5}, (5, "five")),
    ],
    "id int, name string, score double, team string, born date, tags array<string>, m map<string,long>, "
    "s struct<n:int,w:string>",
)
teams = make([("red", 1), ("green", 2), (None, 3), ("red", 4)], ["team", "rank"])
numbers = spark.range(0, 40, 1, 3).select("id", (c("id") % 4).alias("k"), (c("id") * 1.5).alias("x"))
one = spark.range(1)


def case(name, make_result, ordered=True):
    print("==", name)
    try:
        result = make_result()
        if hasattr(result, "printSchema"):
            print(result.schema)
            result.show(50, 40) if ordered else print(*sorted(map(repr, result.collect())), sep="\n")
        elif result is not None:
            print(repr(result))
    except Exception as error:
        condition = getattr(error, "getCondition", lambda: None)()
        print("raised", type(error).__name__, condition)


case("show", lambda: people.show())
case("show options", lambda: [people.show(2, False), people.show(1, 3), people.show(2, vertical=True), people.show(0)])
case("show nothing", lambda: [people.limit(0).show(), people.limit(0).show(vertical=True)])
case("schema", lambda: [people.printSchema(), people.printSchema(1), people.dtypes, people.columns, people])
case("collect", people.collect)
case("take", lambda: [people.take(2), people.first(), people.limit(0).first(), people.count(), people.isEmpty()])
case("inferred", lambda: make([Row(b=1, a=[1.5], t=Decimal("1.5"), y=b"ab"), Row(b=None, a=None, t=None, y=None)]))
case("dicts", lambda: make([{"b": 1, "a": "x"}, {"a": "y", "c": True}]))
case("mixed", lambda: make([(1,), ("a",)]))
case("unmergeable", lambda: make([(1,), (1.5,)]))
case("undetermined", lambda: make([(None,)]))
case("mistyped", lambda: make([(1,)], "a double"))
case("too short", lambda: make([(1,)], "a int, b int"))
case("atoms", lambda: make([1, 2], T.ShortType()))
case("from pandas", lambda: make(pd.DataFrame({"a": [1, 2], "b": [0.5, nan], "c": ["x", None]})))
case("from rdd", lambda: spark.sparkContext.parallelize([(1, "a"), (2, "b")]).toDF(["n", "w"]))
case("to rdd", lambda: people.rdd.map(lambda row: (row.id, row.born, row.s)).collect())
case("range", lambda: [spark.range(10, 0, -3, 3).rdd.glom().collect(), spark.range(0).collect()])
case("arithmetic", lambda: people.select(c("id") + 1, 2 - c("id"), c("id") / 2, -c("id") % 3, c("id") ** 2, c("score") * 2, 2 * c("id")))
case("compare", lambda: people.select(c("score") > 1, c("score") == nan, c("id") != 2, c("team").eqNullSafe(None), c("id").between(2, 3)))
case("logic", lambda: people.select((c("score") > 1) & (c("id") > 2), (c("score") > 1) | (c("id") > 2), ~c("name").isNull(), c("id").isin(1, None)))
case("when", lambda: people.select(F.when(c("id") < 2, "low").when(c("id") < 4, None).otherwise("high"), F.when(c("id") == 1, 1.5), F.coalesce("score", "id")))
case("coercion", lambda: one.select(F.lit("3") + 1, F.lit(1) == "1", F.lit(1).cast("byte") + F.lit(1).cast("short"), F.lit(1).cast("float") + 1, F.lit(2**40)))
case("decimals", lambda: one.select(F.lit(Decimal("1.25")) * Decimal("0.1"), F.lit(Decimal("10")) / 3, F.lit(Decimal("1.5")) + 1, F.lit(1.255).cast("decimal(5,2)")))
case("casts", lambda: one.select(F.lit(" 12 ").cast("int"), F.lit(1.9).cast("int"), F.lit("yes").cast("boolean"), F.lit(1e-5).cast("string"), F.lit("x").try_cast("int")))
case("times", lambda: one.select(F.lit("2024-03-01 01:02:03.5").cast("timestamp").alias("t")).select("t", c("t").cast("date"), c("t").cast("long"), F.hour("t"), F.year("t")))
case("dates", lambda: people.select(F.date_add("born", 1), F.datediff("born", F.lit(dt.date(2000, 1, 1))), F.month("born"), c("born") > "2001-01-01"))
case("strings", lambda: people.select(F.upper("name"), F.length("name"), F.substring("name", 2, 3), F.concat("name", "id"), F.concat_ws("-", "name", "team", "tags")))
case("patterns", lambda: people.select(c("name").like("%o_"), c("name").startswith("A"), c("name").contains("n"), F.trim("name"), F.md5("team")))
case("rounding", lambda: numbers.limit(4).select(F.round("x"), F.round(c("x") / 7, 2), F.floor("x"), F.ceil("x"), F.sqrt("id"), F.abs(-c("id")), F.pmod(-c("id"), 3)))
case("hash", lambda: people.select(F.hash("id"), F.hash("name", "score"), F.hash("born", "tags", "s")))
case("nested", lambda: people.select(c("s.n"), c("s")["w"], c("m")["x"], F.size("tags"), F.struct("id", c("id") + 1), F.array("id", "score"), F.create_map("id", "team")))
case("stars", lambda: people.select("s.*", people["*"]).drop("tags", "m", "absent", people.name))
case("explode", lambda: people.select("id", F.explode("tags")))
case("explode outer", lambda: people.select("id", F.posexplode_outer("m")))
case("rand", lambda: numbers.select(F.rand(7), F.monotonically_increasing_id(), F.spark_partition_id()).where(c("id") % 13 == 0))
case("names", lambda: people.select("ID", c("Name").alias("a b")).withColumn("Id", c("id") * 2).withColumnRenamed("A B", "c").toDF("p", "q"))
case("hidden", lambda: people.select("name").where(c("id") > 3).orderBy(people.id.desc()))
case("sort", lambda: people.select("score", "team").orderBy(c("team").desc(), "score"))
case("sort nulls", lambda: people.select("score").sort(c("score").desc_nulls_first()))
case("top", lambda: numbers.orderBy("k", "id", ascending=[False, True]).limit(3))
case("within", lambda: numbers.where(c("id") % 5 == 0).sortWithinPartitions(c("k").desc(), "id"))
case("group", lambda: people.groupBy("team").agg(F.count("*"), F.count("name"), F.sum("id"), F.avg("score"), F.min("name"), F.max("born")))
case("group all", lambda: [numbers.groupBy("k").sum().orderBy("k").collect(), numbers.agg({"x": "max"}).collect(), numbers.groupBy().mean("id").collect()])
case("group nothing", lambda: numbers.where(c("id") < 0).agg(F.count("*"), F.sum("id"), F.max("x"), F.collect_list("k")))
case("group expression", lambda: numbers.groupBy(c("id") % 2).agg((F.sum("x") / F.count("x")).alias("mean"), F.round(F.stddev("x"), 6), F.first("id")))
case("count distinct", lambda: numbers.groupBy("k").agg(F.countDistinct(c("id") % 3), F.sum("id")), False)
case("distinct", lambda: people.select("team").distinct())
case("duplicates", lambda: numbers.dropDuplicates(["k"]))
case("union", lambda: teams.union(people.select("name", "score")))
case("union by name", lambda: teams.unionByName(teams.select("rank", "team")))
for how in ("inner", "left", "right", "full", "semi", "anti"):
    left = people.select("id", "team")
    case(f"join {how}", lambda: left.join(teams, "team", how))
    case(f"broadcast {how}", lambda: left.join(F.broadcast(teams), [left.team == teams.team, left.id <= teams.rank], how), False)
    case(f"nested loop {how}", lambda: left.join(teams, left.id < teams.rank, how), False)
case("cross", lambda: teams.crossJoin(spark.range(2)), False)
case("self join", lambda: teams.alias("a").join(teams.alias("b"), c("a.team") == c("b.team")).select("a.rank", "b.*"), False)
case("placement", lambda: numbers.repartition(3, "k").rdd.map(lambda row: row.id).glom().collect())
case("round robin", lambda: numbers.repartition(4).rdd.glom().map(len).collect())
case("coalesce", lambda: numbers.coalesce(2).rdd.glom().map(len).collect())
case("cache", lambda: [people.cache().count(), people.storageLevel, people.where(c("id") > 3).collect(), people.unpersist().is_cached])
case("write", lambda: people.write.parquet(f"{folder}/people"))
case("write again", lambda: people.write.parquet(f"{folder}/people"))
case("append", lambda: people.limit(1).write.mode("append").parquet(f"{folder}/people"))
case("read", lambda: spark.read.parquet(f"{folder}/people"), False)
case("read some", lambda: spark.read.parquet(f"{folder}/people").where(c("id") > 3).select("team"), False)
case("read nothing", lambda: spark.read.parquet(f"{folder}/absent"))
for arrow in (False, True):
    spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", arrow)
    case("pandas", lambda: [(table := people.toPandas()).dtypes.to_dict(), table.to_dict("list")])
    case("pandas of nothing", lambda: numbers.limit(0).toPandas().dtypes.to_dict())
case("unknown column", lambda: people.select("nmae"))
case("unknown attribute", lambda: people.nmae)
case("ambiguous", lambda: people.join(teams, people.team == teams.team).select("team"))
case("mismatch", lambda: people.select(c("tags") + 1))
case("not boolean", lambda: people.where(c("id")))
case("ungrouped", lambda: people.groupBy("team").agg(c("id")))
case("union widths", lambda: people.union(teams))
case("divide by zero", lambda: numbers.select(c("id") / c("k")).collect())
case("overflow", lambda: people.select(c("id") + 2147483647).collect())
case("bad cast", lambda: people.select(c("name").cast("int")).collect())
case("cast overflow", lambda: people.select(c("score").cast("int")).collect())
case("bad index", lambda: people.select(c("tags")[1]).collect())
case("guarded", lambda: numbers.select(F.when(c("k") != 0, c("id") / c("k"))).limit(3))


@F.pandas_udf("double")
def halved(values: pd.Series) -> pd.Series:
    return values / 2


@F.pandas_udf("long")
def summed(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
    return (first + second for first, second in batches)


@F.pandas_udf("double")
def middle(values: pd.Series) -> float:
    return values.median()


@F.arrow_udf("string")
def shouted(words: pa.Array) -> pa.Array:
    return pc.utf8_upper(words)


def centred(key, table):
    return table.assign(x=table.x - table.x.mean() + key[0]).sort_values("id").head(1)


for arrow in (False, True):
    shown = F.udf(lambda *values: repr(values), useArrow=arrow)
    case("udf inputs", lambda: people.select(shown("id", "score", "born"), shown("tags", "m", "s")).collect())
    pair = F.udf(lambda n: (n, [dt.date(2000, 1, n)]), "a int, b array<date>", useArrow=arrow)
    case("udf outputs", lambda: people.select(pair("id"), F.udf(lambda n: n > 2, useArrow=arrow)("id")))
    twice = F.udf(lambda n: n * 2, "long", useArrow=arrow)
    case("udf chains", lambda: numbers.where(twice("k") == 2).select(twice(twice("id")), twice(twice("id") + 1)).limit(2))
    case("udf raises", lambda: one.select(F.udf(lambda n: 1 / n, useArrow=arrow)("id")).collect())
case("udf mistyped", lambda: one.select(F.udf(lambda n: 1, "double")("id"), F.udf(lambda n: "1", "int")("id")))
case("udf registered", lambda: [spark.udf.register("next", lambda n: n + 1, "long") and 0, one.select(F.call_udf("next", "id")).collect()])
case("vectors", lambda: numbers.select(halved("x"), summed("id", "k")).limit(3))
case("arrow udf", lambda: people.select(shouted("team")))
case("udf aggregate", lambda: numbers.groupBy("k").agg(middle("x")), False)
case("apply", lambda: numbers.groupBy("k").applyInPandas(centred, numbers.schema), False)
case("map pandas", lambda: numbers.mapInPandas(lambda tables: (table.head(1) for table in tables), numbers.schema))
case("map arrow", lambda: numbers.mapInArrow(lambda batches: (batch.slice(1, 1) for batch in batches), numbers.schema))
case("wrong length", lambda: numbers.select(F.pandas_udf(lambda values: values[:1], "long")("id")).collect())
