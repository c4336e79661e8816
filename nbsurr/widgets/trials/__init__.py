from .hypothetical import HypotheticalSettings

__all__ = ["HypotheticalSettings"]
