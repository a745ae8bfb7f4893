"""Spark's serializers on the driver, for looking at bytes directly."""

from collections.abc import Iterable
from typing import Any, ClassVar

from crossings.jvm import classes, images, types
from crossings.jvm.link import Link
from crossings.wire import Json
from pyspark.errors import SparkException


class _Kryo:
    def __init__(self, names: Iterable[str]) -> None:
        self.registered = [(name, -1) for name in names if name]

    def register(self, kind: Any, id: int = -1) -> None:
        descriptor = types.annotated(kind).descriptor.replace("/", ".")
        self.registered.append((descriptor if descriptor.startswith("[") else descriptor[1:-1], id))


class KryoRegistrator:
    """Name a subclass in spark.kryo.registrator."""

    _known: ClassVar[dict[str, type["KryoRegistrator"]]] = {}

    def __init_subclass__(cls) -> None:
        cls._known[classes.qualified(cls.__name__)] = cls

    def registerClasses(self, kryo: Any) -> None:
        """Call kryo.register(cls) or kryo.register(cls, id). An array is list[cls]."""


def encoding(settings: dict[str, str], *kinds: types.Type) -> Json:
    """`kinds` are given where Spark may choose Kryo by itself."""
    kryo = _Kryo(map(str.strip, settings.get("spark.kryo.classesToRegister", "").split(",")))
    for name in filter(None, map(str.strip, settings.get("spark.kryo.registrator", "").split(","))):
        if name not in KryoRegistrator._known:
            message = f"Failed to register classes with Kryo.\nCaused by: java.lang.ClassNotFoundException: {name}"
            raise SparkException(message, "FAILED_REGISTER_CLASS_WITH_KRYO")
        KryoRegistrator._known[name]().registerClasses(kryo)
    simple = bool(kinds) and all(kind == types.STRING or len(kind.descriptor) <= 2 for kind in kinds)
    return {"settings": settings, "registered": kryo.registered, "simple": simple}


class Serializer:
    """The one that these Spark settings choose; with none, Java's."""

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        self._settings = {key: str(value) for key, value in (settings or {}).items()}

    def _ask(self, call: str, data: bytes, **fields: Any) -> bytes:
        return Link.to().ask(call, [data], encoding=encoding(self._settings), **fields)["result"]  # type: ignore[no-any-return]

    def serialize(self, value: Any) -> bytes:
        return self._ask("Serialize", images.write(Link.to(), value), stream=False)

    def serializeStream(self, records: Iterable[Any]) -> bytes:
        return self._ask("Serialize", images.write(Link.to(), list(records), types.array_of(types.ANY)), stream=True)

    def deserialize(self, data: bytes) -> Any:
        return images.read(Link.to(), self._ask("Deserialize", bytes(data)))


def size_of(value: Any) -> int:
    """On the heap, with all that it reaches."""
    return int(Link.to().ask("MeasureObject", [images.write(Link.to(), value)])["bytes"])
