"""Window can be imported, and is refused when used."""

from crossings.errors import refuse_all

__getattr__ = refuse_all(__name__)
