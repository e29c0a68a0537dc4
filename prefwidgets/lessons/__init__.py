"""The course's interactive pictures. Each is a widget, and its `.scene(...)` is a still."""

import lazy_loader

# The names are listed in __init__.pyi, so that a lesson imports only what it uses.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
