"""A function for each chart. Each takes a result and returns an Altair chart."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
