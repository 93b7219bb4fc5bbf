"""Exact batch analysis of diagonal billiards."""

import lazy_loader as _lazy_loader

__version__ = "0.2.0"

# The names in `__init__.pyi` load on first use, so a command pays only for the libraries it needs.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
