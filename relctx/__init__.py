"""How well page features predict relevance in each search context.

The public names are listed in `__init__.pyi`. Each loads on first use, because the numerical
libraries behind some of them take seconds to import.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
