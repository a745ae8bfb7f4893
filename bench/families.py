"""Times each family of operators and functions, on long non-ASCII strings, many nulls and many keys."""

import time
from typing import Any

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 4).getOrCreate()
spark.sql(
    "SELECT id, id % 200003 k, IF(id % 3 = 0, NULL, id / 7) x, concat('Größe-', id, repeat(' é', 20)) s, "
    "date_add(DATE '2020-01-01', int(id % 2000)) d, array(id, 3, id % 5) a FROM range(1000000)"
).cache().createOrReplaceTempView("t")
rows = spark.table("t")
rows.count()
EXPRESSIONS = {
    "numbers": "round(sqrt(x) * 3, 2)",
    "strings": "initcap(lpad(translate(s, 'é', 'e'), 70, '*'))",
    "regular expressions": "regexp_replace(s, '[0-9]+', '#')",
    "dates": "to_date(date_format(d, 'dd MMM yyyy'), 'dd MMM yyyy')",
    "arrays and lambdas": "transform(sort_array(array_distinct(a)), e -> e + k)",
    "JSON functions": "from_json(to_json(struct(s, x)), 's string, x double')",
    "ranking window": "rank() OVER (PARTITION BY k ORDER BY x)",
    "sliding window": "avg(x) OVER (PARTITION BY k % 100 ORDER BY id ROWS 6 PRECEDING)",
}


def report(name: str, work: Any) -> None:
    began = time.perf_counter()
    work()
    print(f"| {name} | {time.perf_counter() - began:.2f} |")


for name, text in EXPRESSIONS.items():
    report(name, spark.sql(f"SELECT max(hash(r)) FROM (SELECT {text} r FROM t)").collect)
report("collect_set", spark.sql("SELECT max(size(r)) FROM (SELECT collect_set(d) r FROM t GROUP BY k)").collect)
report("2,000 partitions", rows.repartition(2000, "k").selectExpr("max(s)").collect)
for kind in ("csv", "json", "parquet"):
    report(f"write {kind}", lambda kind=kind: rows.drop("a").write.save(kind, kind, "overwrite"))
    report(
        f"infer and read {kind}",
        lambda kind=kind: spark.read.load(kind, kind, inferSchema=True).selectExpr("max(hash(*))").collect(),
    )
