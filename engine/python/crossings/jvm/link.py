"""The line to the engine's half, session/objects.cpp, and the class path that both share."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

from crossings import script
from crossings.jvm import classes, types
from crossings.jvm.by_hand import written_by_hand
from crossings.jvm.classes import AnyRef
from crossings.wire import Json
from pyspark import SparkContext
from pyspark.errors import SparkException


class Link:
    _of: "WeakKeyDictionary[SparkContext, Link]" = WeakKeyDictionary()

    def __init__(self, context: SparkContext) -> None:
        self.context = context
        self.ids: dict[Any, int] = {}  # by descriptor for the latest class of a name, and by class
        self.descriptors: list[str] = []
        self.declared: dict[int, type[AnyRef]] = {}
        self._arrays = 0

    @classmethod
    def to(cls, context: SparkContext | None = None) -> "Link":
        context = context or SparkContext.getOrCreate()
        return cls._of.setdefault(context, Link(context))

    def ask(self, call: str, batches: Iterable[bytes] = (), **fields: Any) -> Json:
        """The answer's "result" is the bytes that came with it."""
        if classes.tracer:
            raise SparkException("RDD operations cannot be invoked inside of other transformations. See SPARK-5063.")
        self.define_classes()
        return self._ask(call, batches, **fields)

    def _ask(self, call: str, batches: Iterable[bytes] = (), **fields: Any) -> Json:
        given = [(data, 0) for data in batches]
        return self.context._engine.ask(
            call, given, lambda attached, _: b"".join(attached), script.current_line(), **fields
        )

    def define_classes(self) -> None:
        fresh = classes.declarations[len(self.declared) :]
        if self.descriptors and not fresh and self._arrays == len(types.arrays):
            return
        described = [
            {
                "name": cls._name,
                "uid": cls._uid,
                "serializable": issubclass(cls, classes.Serializable),
                "isCase": issubclass(cls, classes.CaseClass),
                "fields": [(name, kind.descriptor, transient) for name, kind, transient in classes.fields_of(cls)],
                "written": written_by_hand(cls),
            }
            for cls in fresh
        ]
        for cls in fresh:
            types.array_of(cls.jvm_type)
        reply = self._ask("DefineClasses", classes=described, arraysOf=list(types.arrays))
        self._arrays, self.descriptors = len(types.arrays), reply["descriptors"]
        self.declared |= dict(zip(reply["ids"], fresh, strict=True))
        self.ids = {descriptor: number for number, descriptor in enumerate(self.descriptors)}
        self.ids |= {cls: number for number, cls in self.declared.items()}

    def id_of(self, key: Any) -> int:
        if key not in self.ids or len(self.declared) < len(classes.declarations):
            self.define_classes()
        return self.ids[key]

    def class_of(self, kind: types.Type) -> type[AnyRef] | None:
        return None if kind.is_primitive or kind == types.NULL else self.declared.get(self.id_of(kind.descriptor))
