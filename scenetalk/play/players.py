"""Assistants by name: the built-in ones, and a user's class."""

import importlib
import runpy
import sys
from collections.abc import Callable
from pathlib import Path

from ontology.records import InputError
from scenetalk.play.assistants import ConfirmingAssistant, RandomAssistant, RuleAssistant
from scenetalk.play.env import ShopEnv
from scenetalk.play.planner import planning_assistant, rehearse
from scenetalk.play.records import Assistant

PLANNER_OF = {"belief": "pbvi", "mdp": "mdp", "qmdp": "qmdp", "grid": "grid"}
BY_RULE: dict[str, Callable[[ShopEnv], Assistant]] = {
    "rule": RuleAssistant,
    "always-confirm": ConfirmingAssistant,
    "random": lambda _: RandomAssistant(),
}
BUILT_IN = (*BY_RULE, *PLANNER_OF)


def built_in_assistant(name: str, env: ShopEnv) -> Assistant:
    """It turns on `env.meanings` for those that read them."""
    if name not in BUILT_IN:
        raise InputError(f'no assistant "{name}"; name one of {", ".join(BUILT_IN)}, or yours as FILE.py:CLASS')
    env.meanings = name != "random"
    return BY_RULE[name](env) if name in BY_RULE else planning_assistant(env, PLANNER_OF[name], rehearse(env))


def users_assistant(address: str) -> Assistant:
    """From FILE.py:CLASS or MODULE:CLASS. The class takes no arguments."""
    source, _, name = address.rpartition(":")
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
        raise InputError(f"{address}: {source} has no class {name} with a method reply(observation)")
    assistant: Assistant = names[name]()
    return assistant
