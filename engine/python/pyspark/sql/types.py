"""Apart from Row, these can be imported, since many RDD scripts do, and are refused when used."""

from crossings.errors import refuse_all
from pyspark.sql.row import Row as Row

_TYPES = "Array Binary Boolean Byte Date Decimal Double Float Integer Long Map Short String Struct Timestamp"
__all__ = ["Row", "StructField", *(f"{name}Type" for name in _TYPES.split())]  # noqa: F822
__getattr__ = refuse_all(__name__)
