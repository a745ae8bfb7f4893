"""Small cases, each of which prints one line: its name, and its types and rows or that it fails."""

import gzip
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.master("local[1]").config("spark.sql.session.timeZone", "UTC").getOrCreate()
root = Path(sys.argv[1])


def show(name, make):
    try:
        frame = make()
        print(f"{name}:", frame.dtypes, sorted(str(tuple(row)) for row in frame.collect()))
    except Exception:
        print(f"{name}: fails")


def folder(*files):
    made = root / f"folder{len(list(root.iterdir()))}"
    for file in files:
        (made / file).parent.mkdir(parents=True, exist_ok=True)
        (made / file).write_bytes(gzip.compress(b"x\n") if ".gz" in file.lower() else b"x\n")
    return str(made)


def lines(path):
    return spark.createDataFrame([(line,) for line in spark.sparkContext.textFile(path).collect()], "line string")


def old_parquet(table, **metadata):
    path = root / f"old{len(list(root.iterdir()))}.parquet"
    pq.write_table(table.replace_schema_metadata({f"org.apache.spark.{k}": v for k, v in metadata.items()}), path)
    frame = spark.read.parquet(str(path))
    return frame.select(frame[0].cast("string").alias("v"))


def pair(**fields):
    return spark.range(1).select(F.struct(*[F.lit(value).alias(name) for name, value in fields.items()]).alias("s"))


for files in [
    ["a.csv", "b.csv._COPYING_"],
    ["a.csv", "_b.csv", ".c.csv", "_SUCCESS"],
    ["_day=1/a.csv", "_day=2/a.csv", "_temporary/0/a.csv"],
    ["k=1/a.csv", ".k=2/a.csv"],
    ["a.csv.gzip"],
    ["a.csv.GZ"],
    ["a.csv", "sub/b.csv"],
]:
    show(f"read {' '.join(files)}", lambda files=files: spark.read.csv(folder(*files)))
show("textFile of a file being copied", lambda: lines(folder("a.txt", "b.txt._COPYING_")))
show("textFile of an underscore with a sign", lambda: lines(folder("a.txt", "_b=1")))

for values in [
    "1 2147483647",
    "1 2147483648",
    "007 +5",
    "9223372036854775807",
    "12345678901234567891 12345678901234567892",
    "1 12345678901234567891",
    "1234567890123456789012345678901234567890",
    "1 2.5",
    "3000000000 2.5",
    "12345678901234567891 2.5",
    "12e45 33e10",
    "1e3",
    "1.5e1",
    "1e-3",
    "1.0",
    "1d 2f",
    "NaN Infinity",
    "0000-00-00",
    "2024-02-30",
    "2024-02-29",
    "2024-1-5",
    "2024-01-01 5",
    "2024-01-01 2024-01-02%2010%3A00%3A00",
    "2024-01-02%2025%3A00%3A00",
    "true",
    "__HIVE_DEFAULT_PARTITION__ 1",
]:
    files = [f"k={value}/a.csv" for value in values.split()]
    show(f"partition values {values}", lambda files=files: spark.read.csv(folder(*files)))

year_one, recent = pa.table({"v": pa.array([-719164], pa.date32())}), pa.table({"v": pa.array([19000], pa.date32())})
show("old calendar, marked", lambda: old_parquet(year_one, version="3.0.0", legacyDateTime=""))
show("old calendar, Spark 2", lambda: old_parquet(year_one, version="2.4.8"))
show("old calendar, recent date", lambda: old_parquet(recent, version="2.4.8"))
show("new calendar", lambda: old_parquet(pa.table({"v": pa.array([-719162], pa.date32())}), version="3.5.0"))
for day in (-141428, -141427, -171597, -171596, -171595, -354000, -719000):
    table = pa.table({"v": pa.array([day], pa.date32())})
    show(f"old calendar, day {day}", lambda table=table: old_parquet(table, version="2.4.8"))

df = spark.createDataFrame([(1, "a"), (2, None)], "id int, s string")
nested = spark.sql("select int(null) a, named_struct('a', int(null)) s")
show("count of a frame's star", lambda: df.agg(F.count(df["*"]).alias("n")))
show("count of a star column", lambda: df.agg(F.count(F.col("*")).alias("n")))
show("in nothing", lambda: df.select(F.col("s").isin([]).alias("v")))
show("not in nothing", lambda: df.where(~F.col("s").isin([])))
show("unpivot an expression", lambda: df.unpivot("s", [(F.col("id") * 100).alias("id")], "k", "v"))
show("unpivot by an expression", lambda: df.unpivot([F.upper("s").alias("s")], "id", "k", "v"))
show("unpivot the rest", lambda: df.unpivot("s", None, "k", "v"))
show("fill a nested name", lambda: nested.fillna(7, ["s.a"]))
show("fill a nested name by dict", lambda: nested.fillna({"s.a": 7}))
show("replace a nested name", lambda: spark.sql("select 1 a, named_struct('a', 1) s").replace(1, 7, ["s.a"]))
show("structs by name", lambda: pair(lat=1, lon=2).unionByName(pair(lon=20, lat=10)))
show("structs that lack a field", lambda: pair(lat=1).unionByName(pair(lon=20, lat=10), allowMissingColumns=True))
show("structs by name, unlike", lambda: pair(lat=1).unionByName(pair(lon=20)))
show(
    "structs in arrays by name",
    lambda: spark.sql("select array(named_struct('a', 1, 'b', 2), null) s").unionByName(
        spark.sql("select array(named_struct('b', 20L, 'a', 10), null) s")
    ),
)
for value in (float("nan"), float("inf"), 1e7, 1.5, True, 5, Decimal("1.50"), datetime(2024, 1, 2, 3, 4)):
    show(f"{value!r} as text", lambda value=value: spark.createDataFrame([(value,)], "s string"))
show("nested as text", lambda: spark.createDataFrame([([1e7], {1e7: (1e7,)})], "a array<string>, m map<string,struct<s:string>>"))
show("an RDD as text", lambda: spark.createDataFrame(spark.sparkContext.parallelize([(1e7,)]), "s string"))
show("a gap in pandas' text", lambda: spark.createDataFrame(pd.DataFrame({"s": ["x", float("nan")]})))
for literal in ("1e7", "1e-4", "1.50", "float(0.1)", "date'2024-01-02'", "timestamp'2024-01-02 03:04:05.5'", "true"):
    show(f"pivot on {literal}", lambda one=literal: spark.sql(f"select 1 g, {one} p").groupBy("g").pivot("p").count())

spark.sql("create temp view t as select * from values ('a', 1), ('a', 2), ('b', 5) t(k, v)")
spark.conf.set("my.key", "a")
for query in [
    "select count(*) n from t where k = '${my.key}'",
    "select '${sparkconf:my.key}${spark:my.key}${hivevar:my.key}' v",
    "select '${no.such.key}' v",
    "select count(*) n from t a, t b right join t c on b.v = c.v + 1",
    "select count(*) n from t a, t b join t c on a.v = c.v",
    "select count(*) n from t a join t b on a.v = b.v, t c",
]:
    show(query, lambda query=query: spark.sql(query))
