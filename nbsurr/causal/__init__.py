"""Individual causal effects in one trial, through potential outcomes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"bias": ["bias_simulation"]})
