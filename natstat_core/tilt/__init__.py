"""Surface tilt in stereo scenes, after Kim and Burge (2018)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
