"""The everyday RDD API, printed with its partitions so that placement and order show."""
import os
import sys
import zipfile
from collections import namedtuple
from operator import add

from pyspark import SparkConf, SparkContext, SparkFiles, StorageLevel, TaskContext
from pyspark.sql import Row

sc = SparkContext(conf=SparkConf().setAppName("api"))
home = sys.argv[1]


def show(name, value):
    print(name, value.glom().collect() if hasattr(value, "glom") else value)


def lists(rdd):
    return rdd.mapValues(lambda sides: [list(side) for side in sides])


def failure(name, action):
    try:
        print(name, action())
    except (ValueError, TypeError) as error:
        print(name, type(error).__name__, error)
    except Exception:
        print(name, "job failed")


numbers = sc.parallelize(range(23), 4)
words = sc.parallelize("the quick brown fox jumps over the lazy dog and the naïve cat".split(), 3)
pairs = words.map(lambda w: (w[0], len(w)))
others = sc.parallelize([("t", "x"), ("q", "y"), ("z", "w"), ("t", "v"), (None, "n"), ((1, None), "p")], 2)
floats = sc.parallelize([n * 0.1 + 1 / (n + 1) for n in range(500)], 7)
empty = sc.parallelize([], 3)

show("slices", sc.parallelize(list(range(10)), 4))
show("few", sc.parallelize([1, 2], 5))
show("many", [len(part) for part in sc.parallelize(list(range(7001)), 3).glom().collect()])
show("range", sc.range(20, 3, -3, 4))
show("iterator", sc.parallelize(iter("abcde")))
show("dict", sc.parallelize({"a": 1, "b": 2}))
show("flatMap", numbers.flatMap(lambda n: [n] * (n % 3)).filter(lambda n: n % 2))
show("index", numbers.mapPartitionsWithIndex(lambda i, ns: [(i, sum(ns))]))
show("context", numbers.map(lambda _: TaskContext.get().partitionId()).distinct())
show("distinct", words.distinct())
show("union", numbers + words)
show("unions", sc.union([numbers, empty, words, sc.emptyRDD()]))
show("intersection", numbers.intersection(sc.parallelize([3, 3, 9, 40])))
show("subtract", words.subtract(sc.parallelize(["the", "dog"])))
show("cartesian", sc.range(4, numSlices=2).cartesian(sc.parallelize("abc", 2)))
show("cube", sc.range(3, numSlices=1).cartesian(sc.range(3, numSlices=1)).cartesian(sc.parallelize("ab", 1)))
show("zip", numbers.zip(numbers.map(str)))
show("zipWithIndex", words.zipWithIndex())
show("zipWithUniqueId", words.zipWithUniqueId())
for count in (1, 2, 3, 5, 7, 16):
    show("coalesce", sc.range(40, numSlices=7).coalesce(count))
    show("repartition", sc.range(150, numSlices=3).repartition(count).mapPartitions(lambda ns: [sum(ns)]))
show("partitionBy", others.partitionBy(3))
show("custom", numbers.keyBy(lambda n: n).partitionBy(3, lambda key: -key))
show("reduceByKey", pairs.reduceByKey(add))
show("groupByKey", pairs.groupByKey(2).mapValues(list))
show("groupBy", numbers.groupBy(lambda n: n % 5).mapValues(len))
show("aggregateByKey", pairs.aggregateByKey([], lambda held, n: held + [n], add))
show("foldByKey", pairs.foldByKey(100, add))
show("combineByKey", pairs.combineByKey(str, lambda a, b: f"{a}+{b}", lambda a, b: f"({a}|{b})", 2))
show("join", pairs.join(others))
show("left", pairs.leftOuterJoin(others, 2))
show("right", pairs.rightOuterJoin(others, 2))
show("full", pairs.fullOuterJoin(others, 3))
show("copartitioned", pairs.partitionBy(2).join(others.partitionBy(2)))
show("cogroup", lists(pairs.cogroup(others)))
show("groupWith", lists(pairs.groupWith(others, others)))
show("subtractByKey", pairs.subtractByKey(others))
show("flatMapValues", others.flatMapValues(lambda s: s * 2))
show("sortByKey", pairs.sortByKey())
show("descending", pairs.sortByKey(False, 2))
show("sortBy", floats.sortBy(lambda x: -x, numPartitions=4).mapPartitions(lambda xs: [len(list(xs))]))
show("sortOne", words.sortBy(len, numPartitions=1))
show("sortWithin", pairs.repartitionAndSortWithinPartitions(2, ascending=False))
show("sample", numbers.sample(False, 0.4, 7))
show("replaced", numbers.sample(True, 1.5, 7))
show("heavy", numbers.sample(True, 25, 3).count())
show("sampleByKey", numbers.keyBy(lambda n: n % 2).sampleByKey(False, {0: 0.2, 1: 0.9}, 5))
show("takeSample", [numbers.takeSample(replace, count, 11) for replace in (False, True) for count in (4, 30)])
show("randomSplit", [part.collect() for part in numbers.randomSplit([1, 2, 1], 9)])
show("take", [numbers.take(7), numbers.filter(lambda n: n > 20).take(5), empty.take(1), numbers.first()])
show("top", [words.top(3), words.top(3, len), words.takeOrdered(3), words.takeOrdered(4, len)])
show("folds", [numbers.reduce(add), numbers.fold(1, add), numbers.aggregate((), lambda a, n: a + (n,), add)])
show("trees", [floats.treeReduce(add), floats.treeAggregate(0.5, add, add, 3)])
show("numbers", [floats.sum(), floats.max(), floats.min(lambda x: -x), numbers.count(), empty.sum(), empty.isEmpty()])
show("stats", floats.stats())
show("moments", [float(x) for x in (floats.mean(), floats.variance(), floats.stdev(), floats.sampleStdev())])
show("histogram", [numbers.histogram(4), floats.histogram([0, 5, 20, 50]), words.histogram(("a", "m", "z"))])
show("counts", [words.countByValue(), pairs.countByKey(), pairs.collectAsMap(), pairs.reduceByKeyLocally(add)])
show("lookup", [pairs.lookup("t"), pairs.partitionBy(3).lookup("t"), pairs.lookup("?")])
show("local", list(numbers.toLocalIterator()))
show("runJob", sc.runJob(numbers, lambda ns: [max(ns)], [3, 0]))
Point = namedtuple("Point", "x y")
show("records", sc.parallelize([Point(1, 2), Row(a=1, b=[Row(c=2)])]).map(lambda record: (record, record[0])))

failure("reduce", lambda: empty.reduce(add))
failure("first", empty.first)
failure("zip", lambda: numbers.zip(words).collect())
failure("uneven", lambda: numbers.zip(numbers.filter(lambda n: n % 2)).collect())
failure("stop", lambda: numbers.map(lambda n: next(iter(()))).collect())
failure("unpair", lambda: numbers.reduceByKey(add).collect())

for level in ("DISK_ONLY", "MEMORY_AND_DISK_2", "MEMORY_AND_DISK_DESER", "OFF_HEAP"):
    computed = sc.accumulator(0)
    kept = numbers.map(lambda n: computed.add(1) or n).persist(getattr(StorageLevel, level))
    show(level, [kept.sum(), kept.sum(), computed.value, kept.getStorageLevel(), kept.unpersist(True).sum(), computed.value])

shared = sc.broadcast({"a": [1]})
show("broadcast", [numbers.map(lambda n: shared.value["a"][0]).sum(), shared.unpersist(), numbers.map(lambda n: len(shared.value)).sum()])

with open(f"{home}/mixed ends é.txt", "wb") as file:
    file.write(b"\xef\xbb\xbfone\r\ntwo\rthree\n\n\xc3\xa9t\xc3\xa9 \xff\r\n" + b"line\x0b\xe2\x80\xa8!\r\n" * 7 + b"last")
for count in (1, 2, 3, 7, 40):
    show("textFile", sc.textFile(f"{home}/mixed ends é.txt", count))
pairs.saveAsTextFile(f"{home}/out")
show("saved", sorted(name for name in os.listdir(f"{home}/out") if not name.endswith(".crc")))
show("pattern", sc.textFile(f"file://{home}/out/part-0000[01],{home}/out/part-00002"))
show("folder", sorted(sc.textFile(f"{home}/out", use_unicode=False).collect()))
failure("exists", lambda: pairs.saveAsTextFile(f"{home}/out"))
failure("missing", sc.textFile(f"{home}/none").map(len).count)

with zipfile.ZipFile(f"{home}/tools.zip", "w") as archive:
    archive.writestr("zipped_tools.py", "def triple(n):\n    return 3 * n\n")
sc.addPyFile(f"{home}/tools.zip")
sc.addFile(f"{home}/out/part-00000")
show("pyFile", numbers.map(lambda n: __import__("zipped_tools").triple(n)).sum())
show("file", numbers.map(lambda _: os.path.getsize(SparkFiles.get("part-00000"))).first())
sc.stop()
