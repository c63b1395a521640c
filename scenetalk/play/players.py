"""Assistants by name, for those that are built in."""

from collections.abc import Callable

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
