from typing import Any

from crossings.errors import no_attribute
from pyspark.core.pairs import Pairs, portable_hash

__all__ = ["RDD", "portable_hash"]


class RDD(Pairs):
    """Its methods are layered in pyspark.core: lineage, transformations, actions, sampling, then pairs."""

    def __class_getitem__(cls, _: Any) -> type:
        return cls

    def __getattr__(self, name: str) -> Any:
        unsupported = """_jrdd barrier checkpoint cleanShuffleDependencies collectWithJobGroup countApprox
            countApproxDistinct getCheckpointFile getResourceProfile isCheckpointed isLocallyCheckpointed
            localCheckpoint meanApprox pipe saveAsHadoopDataset saveAsHadoopFile saveAsNewAPIHadoopDataset
            saveAsNewAPIHadoopFile saveAsPickleFile saveAsSequenceFile sumApprox toDF withResources"""
        no_attribute(self, name, unsupported)
