"""The scanner. Each line of the sample names the marks that it must get."""

import json

SAMPLE = """\
import gc, os, pandas as pd
import pyspark.sql.functions as sf
from pyspark.sql.functions import udf as make, broadcast
from company import mystery
open("ran", "w")

@make("string")
def tidy(text): return text.strip()
@sf.pandas_udf("long")
def twice(values): return values * 2
quick = make(len, "int", useArrow=True)

def job(orders, shops):
    orders = orders.withColumn("a", tidy("a"))  # row-udf
    orders.select(twice(orders.n), sf.upper("a"))  # arrow-udf
    orders.select(quick("a"))  # arrow-udf
    orders.select(mystery("a"))  # possible-udf
    few = orders.limit(5)
    few.collect()  # collect bounded
    orders.agg(sf.sum("n")).collect()  # collect bounded
    (orders.groupBy("a")  # shuffle
        .count()
        .toPandas())  # to-pandas
    orders.join(shops, "id").show()  # show bounded shuffle
    orders.join(shops.hint("broadcast"), "id")  # broadcast
    orders.agg(sf.collect_list("a").alias("all")).collect()  # collect
    orders.select([tidy(job) for job in orders.columns])  # row-udf
    stock.join(shops, "id")  # shuffle
    orders.join(broadcast(shops), "id").cache()  # broadcast cache
    for name in orders.columns:
        orders = orders.withColumn(name, sf.col(name))  # with-column-loop
    ", ".join(orders.columns), os.path.join("a", "b"), gc.collect(), pd.read_csv("a").groupby("b").head()
    orders.write.partitionBy("a").parquet("out")

class Desk:
    def quote(self, n): return n * self.rate
    def run(self, sc):
        numbers = sc.parallelize([1])
        numbers.map(self.quote)  # captured-self rdd-function
        rate = sc.broadcast(self.rate)  # broadcast
        return numbers.map(lambda n: n * rate.value).take(3)  # rdd-function take bounded
"""


def test_marks_are_where_the_sample_says(crossings):
    (crossings.folder / "my jöb.py").write_bytes(b"\xef\xbb\xbf" + SAMPLE.replace("\n", "\r\n").encode())
    run = crossings("scan", "my jöb.py", "--json")

    found = [""] * len(SAMPLE.splitlines())
    for mark in json.loads(run.out):
        found[mark["line"] - 1] += f" {mark['kind']}" + " bounded" * bool(mark["bounded"])
    assert found == [line.partition("  #")[2] for line in SAMPLE.splitlines()]
    assert not (crossings.folder / "ran").exists()


def test_broken_file_is_named_and_a_notebook_beside_it_is_scanned(crossings):
    (crossings.folder / "broken.py").write_text("def (")
    cells = [["%pip install x\n", "df = spark.table('t')"], ["%%sql\n", "select 1"], ["df.collect()"]]
    notebook = {"cells": [{"cell_type": "code", "source": source} for source in cells]}
    (crossings.folder / "notes.ipynb").write_text(json.dumps(notebook))
    run = crossings("scan", ".")

    assert run.status == 1
    assert "broken.py cannot be scanned: line 1" in run.err
    assert run.out.startswith("notes.ipynb:9: collect: ")
