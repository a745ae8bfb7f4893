"""A script that someone was handed must not cost them a file."""

import json

import pytest

SQL = "from pyspark.sql import SparkSession, functions as F; spark = SparkSession.builder.getOrCreate()\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "report.json"}


@pytest.mark.parametrize(
    ("target", "named"),
    [
        ("'.'", "it holds"),
        ("'..'", "it holds"),
        ("__import__('os').path.expanduser('~')", "thesis.txt"),
        ("__file__", "it is a file"),
        ("'mixed'", "day=1/notes.txt"),
        ("'lookalike'", "part-00001-notes.txt"),
        ("'linked'", "part-00000"),
    ],
)
def test_overwrite_refuses_what_no_write_made(crossings, target, named):
    root = crossings.folder
    crossings.folder = root / "project"
    for name in ("home/thesis.txt", "project/mixed/_SUCCESS", "project/mixed/day=1/notes.txt"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("mine")
    for name in ("lookalike", "linked"):
        (crossings.folder / name).mkdir()
    (crossings.folder / "lookalike/part-00001-notes.txt").write_text("mine")
    (crossings.folder / "linked/part-00000").symlink_to(root / "home/thesis.txt")
    crossings.env["HOME"] = str(root / "home")
    script = crossings.write(f"spark.range(3).write.mode('overwrite').csv({target})", SQL)
    before = contents(root)

    run = crossings.run(script)

    assert run.status == 1
    assert "Cannot overwrite" in run.report["error"]["message"]
    assert named in run.report["error"]["message"]
    assert run.report["jobs"] == []
    assert contents(root) == before


def test_overwrite_replaces_what_spark_or_we_wrote(crossings):
    part = "part-00000-5f0c1b6e-8f0e-4c57-9a53-0d6f3e1c2b7a"
    for name in (f"a/{part}-c000.snappy.parquet", f"a/.{part}-c000.snappy.parquet.crc", "a/_SUCCESS", "a/._SUCCESS.crc",
                 f"b/day=1/{part}.c000.csv", "b/_temporary/0/task_202401_0001_m_000000/part-00000"):  # fmt: skip
        (crossings.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (crossings.folder / name).touch()
    (crossings.folder / "empty").mkdir()
    body = """
        spark.sparkContext.range(9).saveAsTextFile("text")
        for folder in ("a", "b", "empty", "text"):
            spark.range(9).withColumn("k", F.col("id") % 2).write.mode("overwrite").partitionBy("k").json(folder)
            spark.range(9).write.mode("overwrite").csv(folder, compression="gzip")
            spark.range(3).write.mode("overwrite").parquet(folder)
            print(spark.read.parquet(folder).count())
    """
    assert crossings.code(body, SQL).out == "3\n" * 4


def test_append_leaves_the_rest_of_a_folder_as_it_is(crossings):
    (crossings.folder / "link").symlink_to("job.py")
    inode = crossings.folder.stat().st_ino
    run = crossings.code("spark.range(3, numPartitions=1).write.mode('append').csv('.')", SQL)

    assert run.status == 0
    assert crossings.folder.stat().st_ino == inode
    assert (crossings.folder / "link").is_symlink()
    assert [path.read_text() for path in crossings.folder.glob("part-*")] == ["0\n1\n2\n"]


@pytest.mark.parametrize(
    "query",
    [
        "rows.where('id > 4')",
        "rows.groupBy('id').count()",
        "spark.range(5).join(F.broadcast(rows), 'id')",
        "rows.rdd.map(tuple).toDF()",
        "rows.cache()",
    ],
)
def test_overwriting_its_own_input_fails_and_keeps_the_data(crossings, query):
    body = f"""
        spark.range(10, numPartitions=2).write.parquet("stock")
        rows = spark.read.parquet("stock")
        try:
            {query}.write.mode("overwrite").parquet("stock")
        except Exception as error:
            print(error.getCondition(), "having lost 2 files" in str(error))
        print(spark.read.parquet("stock").count())
    """
    assert crossings.code(body, SQL).out == "FAILED_READ_FILE.FILE_NOT_EXIST True\n10\n"


def test_a_full_cache_may_overwrite_its_source(crossings):
    body = """
        spark.range(10, numPartitions=2).write.parquet("stock")
        rows = spark.read.parquet("stock").where("id > 4").cache()
        rows.count()
        rows.write.mode("overwrite").parquet("stock")
        print(spark.read.parquet("stock").count())
    """
    assert crossings.code(body, SQL).out == "5\n"


@pytest.mark.parametrize(
    ("option", "name", "text"),
    [("--save", "b.py", "print(1)\n"), ("--report", "data.csv", "a,b\n"), ("--report", "data.json", json.dumps([1]))],
)
def test_an_output_never_replaces_a_file_of_another_kind(crossings, option, name, text):
    (crossings.folder / name).write_text(text)
    run = crossings("run", option, name, crossings.write("print('ran')"))

    assert (run.status, run.out) == (1, "")
    assert name in run.err
    assert (crossings.folder / name).read_text() == text


def test_an_output_replaces_one_of_its_own_kind(crossings):
    for _ in range(2):
        assert crossings("run", "--save", "a", "--report", "b", crossings.write("")).status == 0
    assert crossings("sweep", "job.py", "--over", "spark.executor.cores=1", "--save", "b").status == 1
    assert crossings("sweep", "job.py", "--over", "spark.executor.cores=1", "--save", "a").status == 0
