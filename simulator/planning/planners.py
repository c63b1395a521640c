"""The planners by name. Called with a problem alone, each is quick on a small one and always gives the same policy."""

from collections.abc import Callable

from simulator.planning.grid import grid
from simulator.planning.mdp import mdp, qmdp
from simulator.planning.pbvi import pbvi
from simulator.planning.policies import Policy

__all__ = ["PLANNERS", "Policy", "grid", "mdp", "pbvi", "qmdp"]

# pbvi and grid also take `beliefs`, an array with further beliefs to plan for.
PLANNERS: dict[str, Callable[..., Policy]] = {"pbvi": pbvi, "mdp": mdp, "qmdp": qmdp, "grid": grid}
