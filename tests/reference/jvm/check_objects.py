"""Prints each of objects.json's values, streams and sizes that Crossings does not match, and how many it checked."""

import hashlib
import json
from pathlib import Path

import shop
from crossings import jvm
from shop import Address, Customer, Order, Shelf

HERE = Path(__file__).parent
TYPES = {"int": int, "long": jvm.Long, "double": float, "byte": jvm.Byte, "String": str, "Address": Address}
checked = 0


def check(name, found, expected):
    global checked
    checked += 1
    if found != expected:
        print(name, found, expected)


def build(described, known):
    if not isinstance(described, dict):
        return described
    if "ref" in described:
        return known[described["ref"]]
    kind = described["type"]
    if kind.endswith("[]"):
        element = TYPES[kind[:-2]]
        items = [element(item) if kind[0].islower() else build(item, known) for item in described["items"]]
        made = jvm.Array(element, items)
    elif kind != "object":
        convert = {"Long": jvm.Long, "Double": float, "String": lambda text: (text + ".")[:-1]}
        made = convert.get(kind, lambda same: same)(described["value"])
    elif described["class"] == "scala.Tuple2":
        made = tuple(build(side, known) for side in described["fields"].values())
    else:
        made = known[described.get("id")] = object.__new__(getattr(shop, described["class"][5:]))
        for name, value in described["fields"].items():
            number = {"id": int, "price": float}.get(name)
            vars(made)[name] = number(value) if number else build(value, known)
    known[described.get("id")] = made
    return made


def compare(recorded, values):
    for case, value in zip(recorded["objects"], values, strict=True):
        check(case["name"], jvm.size_of(value), case["sizeEstimate"])
        for mode, settings in recorded["modes"].items():
            serializer = jvm.Serializer(settings)
            check(f"{case['name']} {mode}", serializer.serialize(value).hex(), case[mode])
            if "any" not in case["name"]:  # Python has one 5, where Java's reader makes a new box
                again = serializer.serialize(serializer.deserialize(bytes.fromhex(case[mode])))
                check(f"{case['name']} {mode} read", again.hex(), case[mode])


recorded = json.loads((HERE / "objects.json").read_text())
compare(recorded, [build(case["value"], {}) for case in recorded["objects"]])
for case in recorded["streams"]:
    records = list(jvm.Context().parallelize(range(case["count"])).map(getattr(shop, case["generator"])).collect())
    check(case["name"], jvm.size_of(jvm.Array(jvm.AnyRef, records)), case["sizeEstimateAsObjectArray"])
    for mode, settings in recorded["modes"].items():
        data, expected = jvm.Serializer(settings).serializeStream(records), case[mode]
        found = data.hex() if "hex" in expected else hashlib.sha256(data).hexdigest()
        check(f"{case['name']} {mode}", found, expected.get("hex") or expected["sha256"])

jvm.package("org.apache.spark.golden")


class Reg(jvm.KryoRegistrator):
    def registerClasses(self, kryo):
        kryo.register(Order, 60)
        kryo.register(Address, 500)
        kryo.register(Customer)


oslo = Address("Oslo", 150)
more = [
    Shelf(["a", None], [oslo, None, oslo], [[1], None], [True, False], oslo, -3, ("k", oslo)),
    Shelf(None, None, None, None, None, 0, None),
    [True],
    [[oslo]],
    [b"\1"],
    ["x", oslo, None, 5, 5],
    (Order(7, "tea", 2, 4.5, True), Customer(1, "Ada", oslo)),
]
compare(json.loads((HERE / "more_objects.json").read_text()), more)
print("checked", checked)
