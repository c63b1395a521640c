"""Loading a class that the user names on the command line."""

import importlib
import runpy
import sys
from pathlib import Path
from typing import Any

from ontology.records import InputError


def users_object(address: str, argument: str) -> Any:
    """From FILE.py:CLASS or MODULE:CLASS. The class takes no arguments."""
    source, _, name = address.rpartition(":")
    if not source:
        raise InputError(f"{address}: name your class as FILE.py:CLASS or MODULE:CLASS")
    path = Path(source)
    if path.suffix == ".py" and not path.is_file():
        raise InputError(f"{source}: no such file")
    # As for a script, the modules beside it can be imported.
    sys.path.insert(0, str(path.resolve().parent if path.suffix == ".py" else Path.cwd()))
    try:
        names = runpy.run_path(source) if path.suffix == ".py" else vars(importlib.import_module(source))
    except ModuleNotFoundError as error:
        raise InputError(f"{address}: no module {error.name}; install it, or check the name") from error
    if not hasattr(names.get(name), "reply"):
        raise InputError(f"{address}: {source} has no class {name} with a method reply({argument})")
    return names[name]()
