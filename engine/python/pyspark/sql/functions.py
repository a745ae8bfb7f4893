"""These can be imported, since many RDD scripts do, and are refused when used."""

from crossings.errors import refuse_all

# With those that hide Python's own, so that a star import cannot silently leave them in place.
__all__ = "abs avg col count expr filter hash lit max min pow round slice sum udf when".split()  # noqa: SIM905
__getattr__ = refuse_all(__name__)
