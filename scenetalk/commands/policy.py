"""`scenetalk policy`."""

import json
import math
import time
from contextlib import nullcontext
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from ontology.records import InputError
from scenetalk.corpus.files import output_file
from scenetalk.formats.pomdp.alpha import write_alpha
from scenetalk.formats.pomdp.reader import read_pomdp
from simulator.planning import PLANNERS, UnsolvableError, VectorPolicy, solve

LEAST_READING = 1  # second, so that a small file has an answer however little time is given
MEANINGS = {
    "lower_bound": "a lower bound on the optimum",
    "upper_bound": "an upper bound on the optimum, not what this policy earns",
    "estimate": "an estimate, which may lie on either side of the optimum",
    "exact": "the optimum, since the state is seen",
}


def _a_number(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # which passes every range
        raise click.BadParameter("nan is not a number.")
    return value


@click.group("policy")
def command() -> None:
    """Plan under uncertainty."""


@command.command("solve")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--planner", type=click.Choice(list(PLANNERS)), default="pbvi", show_default=True)
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    callback=_a_number,
    default=30,
    show_default=True,
    metavar="N",
    help="Stop after this much wall time, or sooner on convergence.",
)
@click.option("--discount", type=click.FloatRange(0, 1), callback=_a_number, metavar="X", help="Replaces the file's.")
@click.option("--horizon", type=click.IntRange(1, 1000), metavar="N", help="Count only the first N actions.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.alpha",
    help="Write the policy's vectors, for pbvi or qmdp.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def solve_command(
    file: Path,
    planner: str,
    seconds: float,
    discount: float | None,
    horizon: int | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Find a policy for a .pomdp file, and give the value of its start belief."""
    began = time.monotonic()
    if out and planner not in ("pbvi", "qmdp"):
        raise InputError(f"--out: the {planner} planner makes no vectors; use pbvi or qmdp")
    if out and out.suffix != ".alpha":
        raise InputError(f"{out}: a policy's file name must end in .alpha")
    with output_file(out, "a policy") if out else nullcontext() as alpha:
        problem = read_pomdp(file, discount, lambda: time.monotonic() - began >= max(seconds, LEAST_READING))
        try:
            with threadpool_limits(1):  # the products are small, and on a busy machine threads only wait for each other
                solution = solve(problem, planner, lambda: time.monotonic() - began >= seconds, horizon)
        except UnsolvableError as error:
            raise InputError(f"{file}: {error}") from error
        policy = solution.policy
        if alpha and isinstance(policy, VectorPolicy):
            write_alpha(alpha, policy)
    result = {
        "value": solution.value,
        "value_is": solution.value_is,
        "upper_bound": solution.upper_bound,
        "action": problem.actions[policy.action(solution.problem.start)] if problem.observations else None,
        "planner": solution.planner,
        "converged": policy.converged,
        "seconds": round(time.monotonic() - began, 2),
        "vectors": len(policy.vectors) if isinstance(policy, VectorPolicy) else None,
        "states": len(problem.states),
        "actions": len(problem.actions),
        "observations": len(problem.observations),
        "discount": problem.discount,
        "horizon": horizon,
    }
    if as_json:
        click.echo(json.dumps(result, indent=2))
        return
    sizes = ", ".join(f"{result[name]:,} {name}" for name in ("states", "actions", "observations"))
    click.echo(f"{file}: {sizes}, discount {problem.discount:g}" + (f", horizon {horizon}" if horizon else ""))
    click.echo(f"{solution.planner} {'converged' if policy.converged else 'stopped'} after {result['seconds']} s")
    click.echo(f"Value of the start belief: {solution.value:.6g} ({MEANINGS[solution.value_is]})")
    if solution.upper_bound is not None and solution.value_is in ("lower_bound", "estimate"):
        click.echo(f"The optimum is at most {solution.upper_bound:.6g}")
    if result["action"]:
        click.echo(f"First action: {result['action']}")
    if out:
        click.echo(f"Wrote {result['vectors']:,} vectors to {out}")
    if not policy.converged:
        click.echo("Next: more --seconds may improve it")
    elif not out:
        click.echo("Next: --out FILE.alpha keeps a pbvi or qmdp policy")
