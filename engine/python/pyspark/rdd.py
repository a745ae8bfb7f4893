from collections.abc import Callable
from typing import Any, ClassVar

from crossings.errors import no_attribute
from pyspark.core.pairs import Pairs, portable_hash

__all__ = ["RDD", "portable_hash"]


class RDD(Pairs):
    """Its methods are layered in pyspark.core: lineage, transformations, actions, sampling, then pairs."""

    def __class_getitem__(cls, _: Any) -> type:
        return cls

    _session: ClassVar[Callable[[], Any] | None] = None  # set once pyspark.sql is imported

    def toDF(self, schema: Any = None, sampleRatio: float | None = None) -> Any:
        if not RDD._session:
            raise AttributeError("An RDD has toDF only once there is a SparkSession.", name="")
        return RDD._session().createDataFrame(self, schema, sampleRatio)

    _UNSUPPORTED = """_jrdd barrier checkpoint is_checkpointed mapPartitionsWithSplit
    cleanShuffleDependencies collectWithJobGroup countApprox
    countApproxDistinct getCheckpointFile getResourceProfile isCheckpointed isLocallyCheckpointed
    localCheckpoint meanApprox pipe saveAsHadoopDataset saveAsHadoopFile saveAsNewAPIHadoopDataset
    saveAsNewAPIHadoopFile saveAsPickleFile saveAsSequenceFile sumApprox withResources"""

    def __getattr__(self, name: str) -> Any:
        if name == "_node":  # pickling raised an AttributeError, which must be seen
            return object.__getattribute__(self, name)
        no_attribute(self, name)
