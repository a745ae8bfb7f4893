"""Plants marked values in every input, and searches every output for them."""

import json
import re

import pytest
from conftest import ROOT

SCRIPT = """
import functools, os, sys, types
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.config("spark.hadoop.fs.s3a.secret.key", "SECRETinScript").config(
    "spark.my.phrase", "SECRETbyPattern").getOrCreate()
spark.conf.set("fs.azure.sas.box", os.environ["LATER"])
url = "postgresql://bob:SECRETinUrl@host/db"
api_key = "SECRETassigned"
print(sys.argv[1:], spark.conf.get("spark.myapp.pwd"), os.environ["DB_PASSWORD"], os.environ["LATER"])
sys.stdout.write(sys.argv[4][:5]); sys.stdout.flush(); spark.range(1).count(); print(sys.argv[4][5:])
people = spark.read.csv("people.csv", header=True)
names = [row.name for row in people.collect()]
ssns = [row.ssn for row in people.collect()]
people.select(F.lit(sys.argv[4])).show()
people.where(F.col("ssn").isin(ssns) & (F.col("name") != names[0])).repartition(2).cache().count()
people.select(F.col("name") == names[1], F.lit(int(people.first().code))).repartition(2).collect()
people.groupBy("ssn").pivot("name").count().repartition(2).cache().collect()
people.groupBy("ssn").pivot("name").agg(F.first("code")).collect()
spark.read.json("people.json").repartition(2).mapInArrow(lambda batches: [], "a int").collect()
heavy = {name: bytes(400_000) + name.encode() for name in names}
holder = types.SimpleNamespace(**{name: name.encode() * 99_000 for name in names})
named = functools.partial(lambda n, **_: n, **{names[0]: [names]})
rdd = spark.sparkContext.parallelize(names, 2).setName(names[2]).cache()
rdd.map(lambda name: (name, len(heavy[name]) + len(vars(holder)))).groupByKey().mapValues(named).count()
try:
    locks = {names[0]: __import__("threading").Lock()}
    rdd.map(lambda name: locks).count()
except Exception:
    pass
"""
ARGUMENTS = ["--db", "postgresql://bob:SECRETin@Argument@host", "--api-key", "SECRETofOptionThatIsLongerThanACell",
             "--pwd=SECRETjoined", "https://a.blob.core.windows.net/c?sv=1&sig=SECRETsigned%3D"]  # fmt: skip
CONF = {
    "spark.myapp.pwd": "SECRETofSetting",
    "spark.myapp.url": "wasbs://c@a.blob.core.windows.net/?sv=2020&sig=SECRETsas",
    "spark.redaction.regex": "(?i)PHRASE",
    "spark.sql.shuffle.partitions": 2,
}
PEOPLE = [("DATAann Smythe", "078-05-1120", "73519"), ("DATAbo'b]", "219-09-9999", "73529"), ("DATAçy(x)", "1", "7")]
SECRET = re.compile(r"SECRET|TofOption|Argument@")
DATA = re.compile(r"DATA[a-zç]|Smythe|078-05|219-09|\b735[12]9\b(?![.,]?\d| *[,}\n])")
VIEWS = "plan operators closures findings environment storage blocks stages jobs graph bytes summary tasks steps"


@pytest.fixture
def planted(crossings):
    lines = [("name", "ssn", "code", "DATAheader"), *((*person, "x") for person in PEOPLE)]
    (crossings.folder / "people.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    (crossings.folder / "people.json").write_text(json.dumps({"DATAkey": {"DATAinner": "DATAvalue"}}))
    crossings.env |= {"DB_PASSWORD": "SECRETofEnvironment", "LATER": "SECRETsetLater"}

    def run(*options):
        script = crossings.write(SCRIPT, prelude="")
        done = crossings.run(script, *ARGUMENTS, conf=CONF, options=["--save", "a.crossings", *options])
        assert done.status == 0, done.err
        return json.dumps(done.report, ensure_ascii=False)

    return run


def unpacked(recording):
    """Cap'n Proto's packing breaks text at every eighth byte at most, so it is undone before searching."""
    data, at, out = recording.read_bytes(), 16, bytearray()
    while at < len(data):
        end = at + 12 + int.from_bytes(data[at : at + 4], "little")
        at += 12
        while at < end:
            tag, at = data[at], at + 1
            for bit in range(8):
                out.append(data[at] if tag >> bit & 1 else 0)
                at += tag >> bit & 1
            if tag in (0, 255):
                length = 8 * data[at] if tag else 0
                out += data[at + 1 : at + 1 + length]
                at += 1 + length
    return out.decode(errors="replace")


def exported(crossings, source, *options):
    texts = {"report": crossings("report", source, *options).out}
    texts["json"] = crossings("report", source, "--json", *options).out
    for view in VIEWS.split():
        assert crossings("export", source, "--view", view, "-o", "out.csv", *options).status == 0
        texts[view] = (crossings.folder / "out.csv").read_text()
    for view in ("map", "plan", "bytes"):
        crossings("export", source, "--view", view, "-o", "out.svg", *options)
        texts[f"{view}.svg"] = " ".join(re.findall(r">([^<]+)</text>", (crossings.folder / "out.svg").read_text()))
    return texts


def found(pattern, texts):
    return {name: text[max(hit.start() - 60, 0) : hit.end() + 30] for name, text in texts.items()
            if (hit := pattern.search(text))}  # fmt: skip


def test_by_default_nothing_holds_data_or_a_secret(crossings, planted):
    texts = {"run's report": planted(), "recording": unpacked(crossings.folder / "a.crossings")}
    texts |= exported(crossings, "a.crossings", "--with-data")

    assert found(SECRET, texts) == {}
    assert found(DATA, texts) == {}
    assert re.search(r"ssn IN \(‹\d+›, ‹\d+›, 1\)", texts["recording"])
    assert re.search(r"hashpartitioning\(ssn#\d+, 2\)", texts["recording"])
    assert "postgresql://bob:*********(redacted)@host" in texts["map.svg"]
    assert re.search(r"heavy\[.‹\d+›", texts["closures"])


def test_with_data_keeps_values_and_still_no_secret(crossings, planted):
    texts = {"run's report": planted("--with-data"), "recording": unpacked(crossings.folder / "a.crossings")}
    texts |= exported(crossings, "a.crossings", "--with-data")

    assert found(SECRET, texts) == {}
    assert {"run's report", "recording", "closures", "findings"} <= found(DATA, texts).keys()
    assert found(DATA, exported(crossings, "a.crossings")) == {}


def test_a_script_about_tokens_is_saved_as_it_is(crossings):
    body = """
        tokens = "a b".split()
        token = tokens[0]
        frame = dict(token=token, password=None, url=f"db://bob:{token}@host:80/a@b")
        print("bad password " + token, ("token", "counted"), "--max-tokens")
    """
    script = crossings.write(body)
    crossings.run(script, "--max-tokens", "100000", options=["--save", "a.crossings"])

    assert script.read_text() in unpacked(crossings.folder / "a.crossings")
    assert "redacted" not in unpacked(crossings.folder / "a.crossings")


def test_a_logs_plans_lose_their_values_and_keep_their_columns(crossings):
    log = next((ROOT / "tests/eventlogs/codecs/plain").iterdir())
    detail = "Filter (ssn#1 IN (078-05-1120,DATAann Smythe) AND isnotnull(amount#2L))"
    plan = {"nodeName": "Filter", "simpleString": detail, "children": [], "metrics": []}
    event = {"Event": "org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart", "executionId": 99,
             "description": "q", "sparkPlanInfo": plan, "time": 0}  # fmt: skip
    lines = log.read_text().splitlines()
    event["time"] = json.loads(lines[-1])["Timestamp"]
    (crossings.folder / "log").write_text("\n".join([*lines[:-1], json.dumps(event), lines[-1]]))

    masked = re.sub(r"‹\d+›", "?", exported(crossings, "log")["operators"])
    assert "(ssn#1 IN (?,? ?) AND isnotnull(amount#2L))" in masked
    assert "078-05-1120" in exported(crossings, "log", "--with-data")["operators"]


WAYS_TO_WRITE_ONE = (
    r"""
import json, os
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
db_password: str = "SECRETannotated"
db_password_prod   = "$SECRETafterADollar"
password = os.environ.get("DB_PASSWORD", "SECRETdefault")
user, pwd = "bob", "SECRETinTuple"
api_key = """
    + '"""SECRETtriple"""'
    + r"""
token = ("SECRETinBrackets")
conf = [("spark.myapp.password", "SECRETinPair")]
url = "jdbc:oracle:thin:bob/SECRETofOracle@db.invalid:1521/x"
passphrase = "it's\\SECRET\"quoted"
access_key, secret_key = "prod", "SECRET-prod-SECRET"
read = json.load(open("cfg.json"))["word"]
spark.read.option("password", read).json("cfg.json").count()
print(db_password_prod, passphrase, secret_key, read)
try:
    spark.sparkContext.textFile("cfg.json").map(lambda line: int(json.loads(line)["name"])).count()
except Exception:
    pass
"""
)


def test_secrets_in_every_usual_form_and_data_in_a_caught_error_are_not_saved(crossings):
    (crossings.folder / "cfg.json").write_text('{"word": "SECRETofOption", "name": "DATAann"}')
    done = crossings.run(
        crossings.write(WAYS_TO_WRITE_ONE, prelude=""),
        conf={"spark.task.maxFailures": 1},
        options=["--save", "a.crossings"],
    )
    saved = {"recording": unpacked(crossings.folder / "a.crossings"), "report": json.dumps(done.report)}

    assert done.status == 0, done.err
    assert "ValueError" in saved["recording"]
    assert found(SECRET, saved) == {}
    assert found(DATA, saved) == {}
