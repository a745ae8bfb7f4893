"""Objects on the engine's heap, for the lessons that are Scala's on real Spark. docs/jvm.md describes it."""

from crossings.jvm.classes import AnyRef, CaseClass, Line, Serializable, Transient, package, transient_lazy
from crossings.jvm.rdd import RDD, Context, StorageLevel
from crossings.jvm.serializers import KryoRegistrator, Serializer, size_of
from crossings.jvm.tracing import TraceError, tabulate, when, zeros
from crossings.jvm.types import Array, Byte, Long
from crossings.jvm.workbench import compare_formats, parse_record

JAVA = "org.apache.spark.serializer.JavaSerializer"
KRYO = "org.apache.spark.serializer.KryoSerializer"

__all__ = [
    "JAVA", "KRYO", "RDD", "AnyRef", "Array", "Byte", "CaseClass", "Context", "KryoRegistrator", "Line", "Long",
    "Serializable", "Serializer", "StorageLevel", "TraceError", "Transient", "compare_formats", "package",
    "parse_record", "size_of", "tabulate", "transient_lazy", "when", "zeros",
]  # fmt: skip
