"""The schema, in a module for each subject. Importing this package fills `metadata` with all of them."""

import importlib
import pkgutil

from hitrate.store.tables.base import metadata

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["metadata"]
