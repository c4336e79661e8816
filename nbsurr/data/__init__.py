"""Files and frames to validated inputs; imputation; examples and simulators."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["adam", "datasets", "examples", "simulate"])
