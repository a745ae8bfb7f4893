from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.functions import col

spark = SparkSession.builder.getOrCreate()
sc = spark.sparkContext
customers = spark.range(1000).select(
    col("id").alias("customer"),
    F.concat(F.lit("name-"), "id").alias("name"),
    F.concat(F.lit("city-"), col("id") % 20).alias("city"),
)
orders = spark.range(100_000).select(
    "id",
    (col("id") * 7 % 1000).alias("customer"),
    F.concat(F.lit("item-"), col("id") % 97).alias("item"),
    (col("id") % 400 / 4).alias("price"),
)
df = orders
words = sc.range(100_000).map(lambda n: f"word-{n % 500}")
