"""Runs TPC-H's queries over Parquet, and prints each one's time and answer as a line of JSON.

Its argument is a folder with the generator's eight .tbl files, and the queries as 1.sql to 22.sql.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from pyspark.sql import SparkSession

MONEY = "decimal(12,2)"
TABLES = {
    "region": "r_regionkey long, r_name string, r_comment string",
    "nation": "n_nationkey long, n_name string, n_regionkey long, n_comment string",
    "part": "p_partkey long, p_name string, p_mfgr string, p_brand string, p_type string, p_size int, "
    f"p_container string, p_retailprice {MONEY}, p_comment string",
    "supplier": "s_suppkey long, s_name string, s_address string, s_nationkey long, s_phone string, "
    f"s_acctbal {MONEY}, s_comment string",
    "partsupp": f"ps_partkey long, ps_suppkey long, ps_availqty int, ps_supplycost {MONEY}, ps_comment string",
    "customer": "c_custkey long, c_name string, c_address string, c_nationkey long, c_phone string, "
    f"c_acctbal {MONEY}, c_mktsegment string, c_comment string",
    "orders": f"o_orderkey long, o_custkey long, o_orderstatus string, o_totalprice {MONEY}, o_orderdate date, "
    "o_orderpriority string, o_clerk string, o_shippriority int, o_comment string",
    "lineitem": f"l_orderkey long, l_partkey long, l_suppkey long, l_linenumber int, l_quantity {MONEY}, "
    f"l_extendedprice {MONEY}, l_discount {MONEY}, l_tax {MONEY}, l_returnflag string, l_linestatus string, "
    "l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct string, l_shipmode string, "
    "l_comment string",
}

folder = Path(sys.argv[1])
spark = SparkSession.builder.getOrCreate()
with tempfile.TemporaryDirectory() as scratch:
    for name, schema in TABLES.items():
        spark.read.csv(str(folder / f"{name}.tbl"), schema, sep="|").write.parquet(f"{scratch}/{name}")
        spark.read.parquet(f"{scratch}/{name}").createOrReplaceTempView(name)
    for number in range(1, 23):
        began = time.perf_counter()
        rows = spark.sql((folder / f"{number}.sql").read_text()).collect()
        answer = [repr(row) for row in rows]
        print(json.dumps({"query": number, "seconds": time.perf_counter() - began, "answer": answer}), flush=True)
