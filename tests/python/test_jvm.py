"""crossings.jvm against the bytes, sizes and errors recorded from Spark's JVM."""

import csv
import json
import re

import pytest
from conftest import REFERENCE

JVM = REFERENCE / "jvm"
CACHE = json.loads((JVM / "cache.json").read_text())
MODES = json.loads((JVM / "objects.json").read_text())["modes"]
KRYO = MODES["kryo"]
PRELUDE = (
    f"import sys; sys.path.append({str(JVM)!r}); from shop import *; sc = jvm.Context(); Level = jvm.StorageLevel; "
    "rdd = sc.parallelize(range(1, 9), 4)\n"
)
SMALL = {"spark.executor.memory": "32m", "spark.testing.reservedMemory": "1m", "spark.executor.instances": 2}


def test_bytes_and_sizes_are_the_jvms(crossings):
    assert crossings.run(JVM / "check_objects.py").out == "checked 619\n"


@pytest.mark.parametrize("suffix", ["", "Lz4"])
@pytest.mark.parametrize("mode", MODES)
def test_cached_and_shuffled_bytes_are_sparks(crossings, mode, suffix):
    body = """
        for make in (order, invoice):
            numbers = sc.parallelize(range(200_000), 4)
            for level in (Level.MEMORY_ONLY_SER, Level.MEMORY_ONLY):
                numbers.map(make).persist(level).count()
            numbers.map(lambda i: (Long(i), make(i))).partitionBy(4).count()
    """
    compress = dict.fromkeys(("spark.shuffle.compress", "spark.rdd.compress"), bool(suffix))
    report = crossings.code(body, PRELUDE, conf=MODES[mode] | compress).report
    cached = [rdd["memoryUsed"] for rdd in report["storage"]]
    shuffled = [stage["shuffleWriteBytes"] for stage in report["stages"] if stage["shuffleWriteBytes"]]
    for index, name in enumerate(("order", "invoice")):
        sparks = CACHE[name][mode]
        assert cached[2 * index] == pytest.approx(sparks[f"rddMemoryOnlySer{suffix}"], rel=0.02 if suffix else 0)
        assert cached[2 * index + 1] == pytest.approx(CACHE[name]["java"]["rddMemoryOnly"], rel=0.001)
        assert shuffled[index] == pytest.approx(sparks[f"rddShuffle{suffix}"], rel=0.02 if suffix else 0)


@pytest.mark.parametrize("suffix", ["", "Lz4"])
def test_dataframes_ignore_the_serializer(crossings, suffix):
    body = """
        i, text = F.col("id"), lambda name, most: F.concat(F.lit(name), F.col("id") % most)
        ids = SparkSession.builder.getOrCreate().range(0, 200_000, 1, 4)
        orders = ids.select(i, text("item-", 1000), (i % 10 + 1).cast("int"), i % 400 * 0.25, i % 2 == 0)
        address = F.struct(text("city-", 50), (10000 + i % 900).cast("int"))
        amounts = F.array(*((i + k) % 400 * 0.25 for k in range(3)))
        for frame in (orders, ids.select(i, F.struct(i % 5000, text("customer-", 5000), address), amounts)):
            frame.repartition(4, "id").rdd.count()
            frame.cache().count()
    """
    conf = MODES["kryoRegistered"] | {"spark.shuffle.compress": bool(suffix)}
    report = crossings.code(body, "from pyspark.sql import SparkSession, functions as F\n", conf=conf).report
    shuffled = [stage["shuffleWriteBytes"] for stage in report["stages"] if stage["shuffleWriteBytes"] > 1e6]
    for name, cached, sent in zip(("order", "invoice"), report["storage"], shuffled, strict=True):
        assert cached["memoryUsed"] == pytest.approx(CACHE[name]["java"]["datasetCache"], rel=0.02)
        assert sent == pytest.approx(CACHE[name]["java"][f"datasetShuffle{suffix}"], rel=0.02)


def without_ids(message):
    return re.sub(r"@[0-9a-f]+|/0x[0-9a-f]+|(?<=\$run\$)\d+", "", message.strip())


@pytest.mark.parametrize(
    ("name", "body", "conf", "culprit"),
    [
        ("not-serializable-this", "Pricing(2, Connection()).run(rdd)", KRYO, ["this"]),
        (
            "not-serializable-unused-field",
            "SerializablePricing(2, Connection()).run(rdd)",
            {},
            ["this", "this.connection"],
        ),
        ("not-serializable-logger", "Pipeline().run(rdd)", {}, ["this", "this.logger"]),
        ("not-serializable-inner-class", "Outer().run(rdd)", {}, ["inner", "inner.$outer"]),
        (
            "kryo-buffer-overflow",
            "rdd.keyBy(lambda i: i).aggregateByKey(bytes(65 << 20), *[lambda a, _: a] * 2)",
            KRYO,
            [],
        ),
        (
            "kryo-not-registered",
            "sc.parallelize(range(3), 1).map(order).persist(Level.MEMORY_ONLY_SER).count()",
            KRYO | {"spark.kryo.registrationRequired": True, "spark.master": "local"},
            [],
        ),
    ],
)
def test_errors_are_worded_as_sparks(crossings, name, body, conf, culprit):
    run = crossings.code(body, PRELUDE, conf=conf)
    sparks = (JVM / "errors" / f"{name}.txt").read_text().partition("\nCaused by: java.lang.IllegalArg")[0]
    ours = run.report["error"]["message"].replace("pyspark.errors.", "org.apache.spark.")
    assert without_ids(ours) == without_ids(sparks)
    if culprit:
        assert [step["path"] for step in run.report["closures"][0]["captures"]] == culprit
        assert "not-serializable" in run.findings()


def test_old_bytes_are_misread_after_the_order_changes(crossings):
    body = """
        def kryo(names): return jvm.Serializer({"spark.serializer": jvm.KRYO, "spark.kryo.classesToRegister": names})
        outcomes = []
        for writer, reader in [("Address,Order", "Order,Address"), ("Address,Warehouse", "Warehouse,Address"), ("Order,Address", "Order")]:
            writer, reader = ("shop." + names.replace(",", ",shop.") for names in (writer, reader))
            data = kryo(writer).serialize(value := Address("Oslo", 150))
            try: outcome = f"ok: {kryo(reader).deserialize(data)}"
            except Exception as error: outcome = error
            outcomes.append(f"written: {value} with {writer}\\nbytes: {data.hex()}\\nread with {reader}\\n{outcome}")
        print("\\n\\n".join(outcomes))
    """  # noqa: E501
    assert crossings.code(body, PRELUDE).out == (JVM / "errors" / "kryo-order-changed.txt").read_text()


@pytest.mark.parametrize("conf", [{}, KRYO, {"spark.master": "local[3]", "spark.driver.memory": "16m"}])
def test_operations_agree_with_python(crossings, conf):
    body = """
        numbers = range(-500, 60_000, 3)
        orders = sc.parallelize(numbers, 5).map(order)
        mine = [Order(i, f"item-{i % 1000}", i % 10 + 1, i % 400 * 0.25, i % 2 == 0) for i in numbers]
        assert orders.collect() == mine and orders.take(3) == mine[:3] and orders.first() == mine[0]
        assert sc.parallelize(mine[:7], 3).filter(lambda o: o.paid & (o.id != -494)).collect() == [mine[0], mine[4], mine[6]]
        sums = {}
        for one in mine: sums[one.item] = sums.get(one.item, 0) + one.id // 7
        pairs = orders.keyBy(lambda o: o.item).mapValues(lambda o: o.id // 7)
        assert dict(pairs.reduceByKey(lambda a, b: a + b).collect()) == sums
        assert dict(pairs.groupByKey(300).mapValues(lambda all: all.sum()).collect()) == sums
        assert dict(pairs.aggregateByKey(Long(0), lambda a, b: a + b, lambda a, b: a + b).collect()) == sums
        assert orders.map(lambda o: o.price).sum() == sum(o.price for o in mine)
        assert orders.reduce(lambda a, b: jvm.when(a.id >= b.id, a, b)) == mine[-1]
        table = sc.broadcast(orders.collect())
        assert rdd.map(lambda i: table.value[i].item + "é€" + i / 2).take(2) == ["item-503é€0.5", "item-506é€1.0"]
        assert rdd.map(lambda i: i * 2**30).collect()[1] == -(2**31)
        assert Pricing(2, Connection()).run_with_copy(rdd) == 8
        print("agreed")
    """  # noqa: E501
    run = crossings.code(body, PRELUDE, conf=conf | {"spark.testing.reservedMemory": "1m"})
    assert run.out == "agreed\n", run.err


def test_keys_go_to_the_partitions_that_sparks_hash_gives(crossings):
    body = """
        keys = [Address("Oslo", 150), Order(7, "tea", 2, 4.5, True), Order(1 << 40, None, 2, 4.0, False),
                ("a", 1 << 40), (Long(-5), 2.0), Long(-5), 2.5, True, "café"]
        spread = sc.parallelize([(key, index) for index, key in enumerate(keys)]).partitionBy(101)
        print(list(spread.values().collect()))
    """
    hashes = [253651585, 1917106832, -894795262, 1409324309, -19693315, 4, 1074003968, 1231, 3045921]
    assert crossings.code(body, PRELUDE).out == f"{sorted(range(9), key=lambda index: hashes[index] % 101)}\n"


@pytest.mark.parametrize(
    "level",
    [
        "DISK_ONLY",
        "DISK_ONLY_2",
        "MEMORY_ONLY",
        "MEMORY_ONLY_2",
        "MEMORY_ONLY_SER",
        "MEMORY_ONLY_SER_2",
        "MEMORY_AND_DISK",
        "MEMORY_AND_DISK_2",
        "MEMORY_AND_DISK_SER",
        "MEMORY_AND_DISK_SER_2",
        "OFF_HEAP",
    ],
)
def test_every_level_survives_eviction(crossings, level):
    body = f"""
        both = [sc.parallelize(range(400_000), 8).map(order).persist(Level.{level}) for _ in range(3)]
        print({{orders.map(lambda o: o.id + o.item.length).reduce(lambda a, b: a + b) for orders in both * 2}})
    """
    off_heap = {"spark.memory.offHeap.enabled": True, "spark.memory.offHeap.size": "8m"}
    run = crossings.code(body, PRELUDE, conf=SMALL | off_heap)
    assert run.out == f"{{{sum(i + len(f'item-{i % 1000}') for i in range(400_000))}}}\n"
    assert any(executor["diskUsed"] > 1e6 for executor in run.report["executors"]) == ("MEMORY_ONLY" not in level)
    assert run.report["application"]["gcTimeSource"] == "the engine's heap"
    assert sum(stage["jvmGcTime"] for stage in run.report["stages"]) > 0


def test_the_cleaner_drops_only_what_the_lambdas_own_line_does_not_use(crossings):
    body = """
        line = jvm.Line(rate=2, connection=Connection())
        print(rdd.map(lambda x: x * line.rate).count())
        jvm.Line()
        rdd.map(lambda x: x * line.rate)
    """
    run = crossings.code(body, PRELUDE)
    assert run.out == "8\n"
    assert "NotSerializableException: shop.Connection" in run.report["error"]["message"]
    assert run.report["error"]["line"] == 5


CHAIN = "chain = None\nfor _ in range(1_000_000): chain = Node('n', chain)\n"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("rdd.map(lambda x: 1 if x > 2 else 0)", "TraceError: if, and, or"),
        ("rdd.map(lambda x: [1, 2][x])", "Index a jvm.Array"),
        ("rdd.map(lambda x: f'{x}')", "Join text with +"),
        ("rdd.map(lambda x: rdd.count())", "SPARK-5063"),
        ("rdd.map(lambda x: Address(x, x))", "Address.city should be of type String, but is of type Int"),
        ("rdd.map(lambda x: x // (x - 3)).count()", "ArithmeticException: / by zero"),
        ("login = Login('ada', 'x', 1); rdd.map(lambda x: login.token.length).count()", "NullPointerException"),
        ("rdd.map(lambda x: Connection()).collect()", "had a not serializable result: shop.Connection"),
        ("sc.broadcast(Connection())", "NotSerializableException"),
        ("sc.parallelize(range(5_000_000), 1).map(lambda i: (1, i)).groupByKey().count()", "OutOfMemoryError"),
        ("rdd.map(lambda x: jvm.zeros(1 << 30)).count()", "OutOfMemoryError"),
        ("java = jvm.Serializer(); java.deserialize(java.serialize(Address('a', 1))[:-1])", "EOFException"),
        ("jvm.Serializer().deserialize(b'hello')", "invalid stream header: 68656C6C"),
        ("j = jvm.Serializer(); j.deserialize(j.serialize(Address('a', 1)).replace(b'Add', b'Odd'))", "shop.Oddress"),
        (
            "old = jvm.Serializer().serialize(Address('a', 1))\nclass Address(CaseClass, uid=2): city: str\n"
            "jvm.Serializer().deserialize(old)",
            "stream classdesc serialVersionUID = 1, local class serialVersionUID = 2",
        ),
        (CHAIN + "assert jvm.size_of(chain) > 24e6; sc.broadcast(chain)", "StackOverflowError"),
        ("rdd.filter(lambda x: x is None)", "Write == None"),
        ("def f(x):\n a = Address('a', x); a.zip = 2; return a\nrdd.map(f)", "cannot assign to the field zip"),
        (
            "import functools; f = functools.cache(lambda: Address('a', 1))\nfor _ in 'ab': rdd.map(lambda x: f())",
            "left",
        ),
        ("jvm.package('scala')\nclass Tuple2(CaseClass): pass", "Prohibited package name"),
        ("class Z(CaseClass): x: dict", "Z.x: <class 'dict'> is no JVM type"),
        ("class Address(CaseClass): city: str\nrdd.count()", "declared again"),
        ("jvm.compare_formats([bytes(50_000)] * 200)", "up to 1.3 MB"),
        ("val rate = 2", "This looks like Scala"),
    ],
)
def test_bad_input_names_its_cause(crossings, body, words):
    assert words in crossings.code(body, PRELUDE, conf=SMALL).report["error"]["message"]


def test_records_that_share_a_large_object_fit_and_empty_slices_count(crossings):
    body = """
big = sc.broadcast(bytes(1_000_000))
pairs = lambda n: sc.parallelize(range(n), 1).map(lambda i: (i, big.value))
assert pairs(200).persist(jvm.StorageLevel.DISK_ONLY).count() == 200
assert pairs(100_000).cache().count() == 100_000
assert sc.parallelize([1, 2], 4).count() == 2
"""
    report = crossings.code(body, PRELUDE, conf=SMALL | KRYO).report
    assert report["error"] is None
    assert "partial-cache" not in str(report["findings"])


def test_workbench_weighs_every_format(crossings):
    body = "jvm.compare_formats(Order(7, 'tea', 2, 4.5, True))"
    crossings.code(body, PRELUDE, options=("--save", "run.crossings"))
    crossings("export", "run.crossings", "--view", "formats", "-o", "out.csv")
    rows = list(csv.reader((crossings.folder / "out.csv").read_text().splitlines()))[1:]
    sizes = {row[0]: int(row[1]) for row in rows}
    known = {"Live objects": 88, "Java": 117, "Kryo": 38, "Kryo, registered": 27, "UnsafeRow": 60}
    assert sizes.items() >= known.items()
    assert sizes.keys() - known.keys() == {"pickle", "Arrow", "Boost", "Cap'n Proto"}


def test_collected_objects_are_serialized_in_sparks_phase_for_it(crossings):
    report = crossings.code("""
        from crossings import jvm
        from pyspark.sql import SparkSession
        jvm.Context(SparkSession(sc)).parallelize(range(50_000), 2).map(lambda n: (n, n)).collect()
    """).report

    assert report["stages"][0]["resultSerializationTime"] == pytest.approx(report["crossings"]["result"]["encodeMs"])


BY_HAND = """
    class Sale(jvm.Serializable, uid=1):
        id: jvm.Transient[int]
        kept: str
        item: jvm.Transient[str]
        cups: jvm.Transient[int]
        def writeObject(self, out):
            out.defaultWriteObject(); out.writeInt(self.id); out.writeUTF(self.item); out.writeByte(self.cups)
        def readObject(self, source):
            source.defaultReadObject()
            self.id = source.readInt(); self.item = source.readUTF(); self.cups = source.readByte()
    java = jvm.Serializer({})
"""


def test_write_object_gives_the_jvms_bytes(crossings):
    body = """
    print(java.serialize(Sale(7, "k", "téa", -2)).hex(), len(java.serialize(Sale(7, "k", "x" * 1500, -2))))
    import random
    rng = random.Random(1)
    for _ in range(50):
        item = "".join(rng.choices("aé€\\0", k=rng.choice([0, 9, 130, 700, 3000])))
        sale = Sale(rng.randrange(-2**31, 2**31), "k", item, rng.randrange(-128, 128))
        assert vars(java.deserialize(java.serialize(sale))) == vars(sale)
    """
    run = crossings.code(BY_HAND + body, PRELUDE)

    assert run.status == 0
    assert run.out.split() == [
        "aced00057372000973686f702e53616c6500000000000000010300014c00046b6570747400124c6a6176612f6c"
        "616e672f537472696e673b78707400016b770b00000007000474c3a961fe78",
        "1580",
    ]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("self.id = source.readInt(); ", "", "read back in the order"),
        ("out.writeInt(self.id)", "out.writeInt(self.id + 1)", "Sale's writeObject and readObject"),
        ("out.writeInt(self.id)", "out.writeInt(self.item)", "of a type that fits"),
        ("out.defaultWriteObject(); ", "", "should begin with"),
    ],
)
def test_a_write_object_that_cannot_be_followed_is_refused(crossings, old, new, fault):
    run = crossings.code(BY_HAND.replace(old, new) + "    java.serialize(Sale(1, 'k', 'a', 1))", PRELUDE)

    assert run.status == 1
    assert fault in run.err


def test_a_lazy_value_stays_out_of_the_closure_and_is_made_again(crossings):
    body = """
        class Rates(jvm.Serializable):
            size: int
            @jvm.transient_lazy
            def table(self):
                return jvm.tabulate(self.size, lambda i: jvm.tabulate(3, lambda j: i * j).sum())
        rates = Rates(10_000)
        print(rates.table[5], rdd.map(lambda n: rates.table[n] + rates.table.length).collect()[:3])
        print(rdd.map(lambda n: Rates(n)).map(lambda own: own.table.length).collect())
    """
    run = crossings.code(body, PRELUDE)

    assert run.out == "15 [10003, 10006, 10009]\n[1, 2, 3, 4, 5, 6, 7, 8]\n"
    assert run.report["closures"][0]["bytes"] < 1000
