"""DataFrames: answers that must not depend on how they are reached, and failures that must be clean."""

import signal
import time

import pytest
from conftest import REFERENCE

PRELUDE = (
    "from pyspark.sql import *; from pyspark.sql import functions as F; spark = SparkSession.builder.getOrCreate()\n"
)
FEW = {"spark.sql.shuffle.partitions": 4}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_answers_do_not_depend_on_partitions_join_strategy_or_cache(crossings, seed):
    run = crossings.code(
        f"""
        import random
        from collections import Counter
        dice = random.Random({seed})

        def table(size):
            return [(dice.choice([None, *range(8)]), dice.choice([None, "", "a", "é"]), n) for n in range(size)]

        def expected(left, right, how):
            pairs = [(a, b) for a in left for b in right if a[0] is not None and a[0] == b[0] and a[2] >= b[2]]
            lone = [a for a in left if all(a is not pair[0] for pair in pairs)]
            if how in ("semi", "anti"):
                return [a for a in left if (a in lone) == (how == "anti")]
            rows = [a + b for a, b in pairs] + [a + (None,) * 3 for a in lone if how in ("left", "full")]
            unmatched = [b for b in right if all(b is not pair[1] for pair in pairs)]
            return rows + [(None,) * 3 + b for b in unmatched if how in ("right", "full")]

        checked = 0
        for how in ("inner", "left", "right", "full", "semi", "anti"):
            for hint in ("broadcast", "merge", "shuffle_hash", "shuffle_replicate_nl"):
                spark.conf.set("spark.sql.shuffle.partitions", dice.randint(1, 7))
                tables = table(dice.randint(0, 40)), table(dice.randint(0, 20))
                frames = (spark.createDataFrame(rows, "k int, w string, n int") for rows in tables)
                a, b = (frame.repartition(dice.randint(1, 5)) for frame in frames)
                a, b = (side.cache() if dice.random() < 0.4 else side for side in (a, b))
                joined = a.join(b.hint(hint), (a.k == b.k) & (a.n >= b.n), how)
                assert Counter(map(tuple, joined.collect())) == Counter(expected(*tables, how)), (how, hint)
                assert dict(a.groupBy("w").count().collect()) == Counter(row[1] for row in tables[0])
                assert [row.n for row in a.orderBy("k", F.desc("n")).collect()] == [
                    row[2] for row in sorted(tables[0], key=lambda row: (row[0] is not None, row[0] or 0, -row[2]))
                ]
                checked += 1
        print(checked)
        """,
        PRELUDE,
    )

    assert run.out == "24\n", run.err


def test_answers_do_not_depend_on_spilling(crossings):
    body = """
        key = F.md5((F.rand(7) * 90_000).cast("int").cast("string"))
        rows = spark.range(0, 300_000, 1, 2).select("id", key.alias("k"))
        groups = rows.groupBy("k").agg(F.sum("id").alias("s"), F.max("k"), F.avg("id"), F.count("*"))
        hot = spark.range(2).toDF("h").join(rows.select((F.col("id") % 2).alias("h"), "k").hint("merge"), "h")
        for frame in (groups, rows.join(groups.hint("merge"), "k"), hot):
            print(frame.agg(F.count("*"), F.sum(F.hash("*"))).first())
        print(hash(tuple(row.id for row in rows.orderBy("k", "id").collect())))
        """
    roomy = crossings.code(body, PRELUDE, conf=FEW)
    tight = crossings.code(body, PRELUDE, conf=FEW | {"spark.memory.fraction": 0.005})

    assert tight.out == roomy.out
    assert len(roomy.out.splitlines()) == 4
    assert roomy.bytes("spill") == 0
    assert tight.bytes("spill") > 10e6


@pytest.mark.parametrize(
    ("conf", "words"),
    [
        ({"spark.driver.maxResultSize": "2m"}, ["is bigger than spark.driver.maxResultSize (2.0 MiB)"]),
        ({"spark.driver.maxResultSize": 0, "spark.driver.memory": "1m"}, ["OutOfMemoryError", "TaskResultLost"]),
    ],
)
def test_collect_dies_both_ways(crossings, conf, words):
    run = crossings.run(REFERENCE / "scripts" / "03_results_to_driver.py", "--partitions", 20, conf=conf)

    assert run.status == 1
    assert all(part in run.err for part in ["Job aborted due to stage failure", *words])


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ('frame.select("idd")', "`idd` cannot be resolved. Did you mean one of the following? [`id`]"),
        ('frame.select(F.array("id") + 1)', "DATATYPE_MISMATCH"),
        ('frame.where(F.sum("id") > 0)', "INVALID_WHERE_CONDITION"),
        ('spark.read.parquet("absent")', "PATH_NOT_FOUND"),
        ('spark.read.parquet("job.py")', "job.py"),
        ('frame.select(F.soundex("id"))', "does not support pyspark.sql.functions.soundex"),
        ("frame.select(1 / frame.id).show()", "DIVIDE_BY_ZERO"),
        ('frame.select(sum([F.col("id")] * 100_000))', "nested"),
        ('for _ in range(5000): frame = frame.where(F.col("id") > 0)', "3,000"),
        ("for _ in range(60): frame = frame.union(frame)", "200,000"),
        ('frame.select(F.udf(lambda n: __import__("os")._exit(3))("id")).show()', "exited unexpectedly"),
        ('frame.select(F.udf(lambda n: __import__("numpy").int64(n), "long")("id")).show()', "ClassDict"),
        ('frame.select(F.udf(lambda n: frame.count())("id")).show()', "CONTEXT_ONLY_VALID_ON_DRIVER"),
    ],
)
def test_mistake_is_named_at_its_line(crossings, statement, words):
    run = crossings.code(f"frame = spark.range(3)\n{statement}\nprint('after')", PRELUDE)

    assert (run.status, run.out) == (1, "")
    assert words in run.err
    assert "Failed at line 3" in run.err


def test_deepest_plan_and_expression_run(crossings):
    run = crossings.code(
        """
        frame = spark.range(3).select(sum([F.col("id")] * 990).alias("n"))
        for step in range(1600):
            frame = frame.withColumn("n", F.col("n") + 1) if step % 2 else frame.where(F.col("n") >= 0)
        print([row.n for row in frame.collect()])
        """,
        PRELUDE,
    )

    assert run.out == "[800, 1790, 2780]\n", run.err[-500:]


def test_mistyped_udf_gives_null_and_a_finding(crossings):
    run = crossings.code('print(spark.range(1).select(F.udf(lambda n: 1, "double")("id")).first()[0])', PRELUDE)

    assert run.out == "None\n"
    assert run.findings()["mistyped-udf"]["line"] == 2


def test_failed_write_keeps_what_was_there(crossings):
    run = crossings.code(
        """
        spark.range(5).write.parquet("out é")
        for mode in ("overwrite", "append"):
            try:
                spark.range(0, 8, 1, 4).select((1 / (F.col("id") - 7)).alias("id")).write.parquet("out é", mode)
            except Exception:
                print(sorted(row.id for row in spark.read.parquet("out é").collect()))
        """,
        PRELUDE,
    )

    assert run.out == "[0, 1, 2, 3, 4]\n" * 2


def test_stopped_write_leaves_nothing(crossings):
    script = crossings.write('spark.range(10**12).write.parquet("out")', PRELUDE)
    process = crossings.start("run", script)
    deadline = time.monotonic() + 30
    while not list(crossings.folder.glob(".crossings-draft*")) and time.monotonic() < deadline:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=30)

    assert process.returncode == 130
    assert not (crossings.folder / "out").exists()


def test_plan_is_exported_with_sparks_operator_names(crossings):
    script = REFERENCE / "scripts" / "06_dataframe_shuffle.py"
    crossings.run(script, "--variant", "join", conf=FEW, options=["--save", "join.crossings"])
    crossings("export", "join.crossings", "--view", "operators", "-o", "plan.csv")

    rows = [line.split(",") for line in (crossings.folder / "plan.csv").read_text().splitlines()[1:]]
    side = ["Sort", "Exchange", "Project"]
    assert [row[0] for row in rows[:8]] == [
        "HashAggregate",
        "Exchange",
        "HashAggregate",
        "Project",
        "SortMergeJoin",
        *side,
    ]
    assert [row[4] for row in rows[:5]] == ["6", "24", "24", "200000", "200000"]


def test_cache_follows_writes_and_equal_plans(crossings):
    run = crossings.code(
        """
        spark.range(3).write.parquet("out")
        kept = spark.read.parquet("out").cache()
        counts = [kept.count()]
        for mode in ("append", "overwrite"):
            spark.range(5).write.parquet("out", mode)
            counts += [kept.count(), spark.read.parquet("out").count()]
        calls = spark.sparkContext.accumulator(0)
        noted = spark.range(5).select(F.udf(lambda n: calls.add(1))("id").alias("a"))
        noted.select("a").cache().count()
        print(counts, len(noted.select("a").collect()), calls.value)
        print(kept.select(kept.id + 1).cache().count(), kept.select(kept.id + 2).agg(F.min("*")).head()[0])
        """,
        PRELUDE,
    )

    assert run.out == "[3, 8, 8, 5, 5] 5 5\n5 2\n", run.err


def test_cache_outlives_the_one_that_it_was_made_from(crossings):
    run = crossings.code(
        """
        first = spark.range(10).withColumn("x", F.col("id") * 2).cache()
        rows = first.select("x").rdd
        rows.count()
        second = first.where(first.x > 3).cache()
        first.unpersist()
        second.count()
        del rows
        print(second.count())
        """,
        PRELUDE,
    )

    assert run.out == "8\n", run.err


def test_a_wide_file_ships_its_schema_once(crossings):
    script = crossings.write("import sys; print(len(spark.read.csv(sys.argv[1]).first()))", PRELUDE)
    shipped = []
    for width in (200, 2000):
        (crossings.folder / "wide.csv").write_text(",".join(["1"] * width))
        run = crossings.run(script, "wide.csv")
        assert run.out == f"{width}\n"
        shipped.append(run.bytes("task"))

    assert shipped[1] < 15 * shipped[0]


def test_rows_past_a_limit_are_not_computed(crossings):
    run = crossings.code(
        """
        numbers, n = spark.range(0, 10, 1, 1), F.col("id")
        for risky in (10 / (5 - n), F.udf(lambda k: 10 / (5 - k), "double")(n)):
            top = numbers.orderBy(n.desc()).limit(1).select(risky)
            print(numbers.limit(1).select(risky).head()[0], numbers.select(risky).head()[0], top.collect()[0][0])
        """,
        PRELUDE,
    )

    assert run.out == "2.0 2.0 -2.5\n" * 2, run.err


def test_udf_of_one_side_may_join(crossings):
    run = crossings.code(
        """
        left, right, twice = spark.range(3), spark.range(3), F.udf(lambda n: 2 * n, "long")
        print(sorted(map(tuple, left.join(right, twice(left.id) == right.id, "left").collect())))
        print(left.join(right, F.udf(lambda a, b: a < b, "boolean")(left.id, right.id)).count())
        """,
        PRELUDE,
    )

    assert run.out == "[(0, 0), (1, 2), (2, None)]\n3\n", run.err


@pytest.mark.parametrize("zone", ["America/New_York", "-05:00"])
def test_pandas_shows_the_sessions_zone(crossings, zone):
    run = crossings.code(
        """
        for arrow in (False, True):
            spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", arrow)
            print(spark.range(1).select(F.col("id").cast("timestamp")).toPandas().id[0])
        """,
        PRELUDE,
        conf={"spark.sql.session.timeZone": zone},
    )

    assert run.out == "1969-12-31 19:00:00\n" * 2, run.err


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("spark.conf.set('spark.sql.sources.partitionOverwriteMode', 'dynamic')", "partitionOverwriteMode"),
        ("spark.sql(\"select from_json('{}', 'm map<int,int>')\")", "does not support reading JSON"),
        ("spark.sql('select to_csv(array(1))')", "CSV needs a struct"),
        ("spark.sql(\"select date_format(now(), 'YYYY')\").collect()", "YYYY in the date pattern"),
        ("spark.read.csv('a.csv', emptyValue='-')", "the csv option emptyvalue"),
        ("spark.sql('select * from range(9) tablesample (3 rows)')", "TABLESAMPLE"),
        ("spark.sql('select dateadd(month, 1, now())')", "does not support dateadd with a unit"),
        ("spark.sql('select timestampdiff(day, now(), now())')", "does not support the function timestampdiff"),
        ("spark.sql('with recursive r as (select 1) select * from r')", "does not support WITH RECURSIVE"),
        ("spark.sql('select id:a from range(1)')", "does not support the : operator"),
        ("spark.sql('select 1 from range(1) group by window(now(), 1)')", "does not support the function window"),
        ("spark.sql('select 1 +')", "PARSE_SYNTAX_ERROR"),
    ],
)
def test_what_sql_and_files_lack_is_refused_by_name_and_line(crossings, body, words):
    prelude = "from pyspark.sql import SparkSession; spark = SparkSession.builder.getOrCreate()\n"
    error = crossings.code(body, prelude).report["error"]
    assert (words in error["message"], error["line"]) == (True, 2)


@pytest.mark.parametrize(
    ("call", "what"),
    [
        ('spark.sql("SELECT xxhash64(id) FROM range(3)")', "the function xxhash64"),
        ('spark.sql("MERGE INTO a USING b ON a.k = b.k WHEN MATCHED THEN DELETE")', "the SQL statement MERGE"),
        ("spark.sql(\"CREATE TEMP VIEW v AS SELECT soundex('a')\")", "the function soundex"),
        ('spark.range(3).selectExpr("id", "soundex(id)")', "the function soundex"),
        ('F.expr("soundex(id)")', "the function soundex"),
    ],
)
def test_sql_that_we_lack_is_listed_before_the_run(crossings, call, what):
    run = crossings.code(f"raise SystemExit\n{call}", PRELUDE)

    assert f"line 3: Crossings does not support {what}" in run.err


def test_a_registered_function_may_have_a_name_that_we_lack(crossings):
    run = crossings.code(
        'spark.udf.register("soundex", str.upper)\nprint(spark.sql("SELECT soundex(\'a\')").first()[0])', PRELUDE
    )

    assert run.out == "A\n"
    assert "does not support" not in run.err


def test_a_hidden_join_key_is_not_taken_from_a_side_that_dropped_it(crossings):
    run = crossings.code(
        """
        left = spark.createDataFrame([(1, 10), (3, 30)], "k int, x int")
        right = spark.createDataFrame([(1, 5), (9, 8)], "k int, y int")
        pairs = right.select(F.col("y").alias("z")).where("z = 8").crossJoin(left.join(right, "k", "left"))
        print([tuple(row) for row in pairs.select("x", right.k).sort("x").collect()])
        """,
        PRELUDE,
        conf=FEW,
    )

    assert run.out == "[(10, 1), (30, None)]\n"


def test_a_subquery_that_would_draw_its_outer_rows_twice_needs_them_cached(crossings):
    run = crossings.code(
        """
        import random
        drawn = spark.range(2).select(F.udf(lambda _: random.random(), "double").asNondeterministic()("id").alias("p"))
        query = "SELECT (SELECT count(*) FROM range(1, 5) WHERE id > p) FROM {drawn}"
        print([row[0] for row in spark.sql(query, drawn=drawn.cache()).collect()])
        spark.sql(query, drawn=drawn.unpersist()).collect()
        """,
        PRELUDE,
        conf=FEW,
    )

    assert run.out == "[4, 4]\n"
    assert "non-deterministic UDF" in run.report["error"]["message"]
