"""Grouping by the Gestalt laws, and finding lines, after Zheng (1992)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
