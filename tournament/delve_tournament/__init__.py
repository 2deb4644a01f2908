"""Tournaments, comparisons and ratings, as a library. docs/library.md has examples."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
