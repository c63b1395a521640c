"""The .pomdp reader, the planners and `policy solve`."""

import cProfile
import json
import pstats
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from folders import ROOT
from scipy.sparse import csr_array

from ontology.records import InputError
from scenetalk.formats.pomdp.reader import read_pomdp
from simulator.planning import UnsolvableError
from simulator.planning.mdp import blind_policies
from simulator.planning.planners import PLANNERS, grid, pbvi
from simulator.planning.problem import Problem
from simulator.planning.solving import solve

EXAMPLE = ROOT / "examples" / "which_jacket.pomdp"
HEAD = "discount: 0.9\nstates: a b c\nactions: go stay\nobservations: x y\n"
BODY = "T: * identity\nO: * uniform\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "problem.pomdp"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.fixture
def solved(run):
    return lambda *arguments: json.loads(run("policy", "solve", *arguments, "--json").stdout)


def after(checks):
    """A deadline that does not depend on the machine."""
    asked = count()
    return lambda: next(asked) >= checks


def random_problem(seed, discount):
    rng = np.random.default_rng(seed)

    def rows(*shape):
        weights = rng.random(shape) ** 3
        weights[weights < 0.1 * weights.max(axis=-1, keepdims=True)] = 0
        return weights / weights.sum(axis=-1, keepdims=True)

    reward = rng.uniform(-1, 1, (2, 4))
    reward -= reward.mean(axis=0)  # so that no action is best everywhere
    return Problem(tuple("abcd"), tuple("gh"), tuple("xy"), rows(2, 4, 4), rows(2, 4, 2), reward, rows(4), discount)


def optimum(problem, steps):
    """The exact value of so many steps, from the whole tree of histories and with none of the planners' code."""
    levels = [problem.start]
    for _ in range(steps - 1):
        levels.append(np.einsum("...s,ast,ato->...aot", levels[-1], problem.transition, problem.observation))
    ahead = 0
    for weights in reversed(levels):
        values = (weights @ problem.reward.T + problem.discount * ahead).max(axis=-1)
        ahead = values.sum(axis=-1) if values.ndim else None
    return float(values)


def returns(problem, policy, episodes, steps):
    """What the policy's vectors earn in simulated episodes."""
    rng = np.random.default_rng(1)

    def draw(rows):
        return (rows.cumsum(axis=1) > rng.random((episodes, 1))).argmax(axis=1)

    beliefs, totals = np.tile(problem.start, (episodes, 1)), np.zeros(episodes)
    states = draw(beliefs)
    for step in range(steps):
        actions = policy.actions[(beliefs @ policy.vectors.T).argmax(axis=1)]
        totals += problem.discount**step * problem.reward[actions, states]
        states = draw(problem.transition[actions, states])
        seen = draw(problem.observation[actions, states])
        beliefs = np.einsum("es,est->et", beliefs, problem.transition[actions]) * problem.observation[actions, :, seen]
        beliefs /= beliefs.sum(axis=1, keepdims=True)
    return totals


@pytest.mark.parametrize("seed", range(40))
def test_random_entries_read_as_if_written_into_dense_tables(saved, seed):
    rng = np.random.default_rng(seed)
    actions, states, observations = ("go", "stay"), ("a", "b", "c"), ("x", "y")
    start = np.array([0.5, 0.5, 0])
    tables = {"T": np.tile(np.eye(3), (2, 1, 1)), "O": np.full((2, 3, 2), 0.5), "R": np.zeros((2, 3, 3, 2))}
    axes = {"T": (actions, states, states), "O": (actions, states, observations)}
    axes["R"] = (*axes["T"], observations)
    lines = [HEAD, "start exclude: c", BODY]
    for kind in rng.choice(list("TORR"), 16):
        table = tables[kind]
        given = axes[kind][: rng.integers(2, 5) if kind == "R" else rng.integers(1, 3)]
        places = [slice(None) if rng.random() < 0.4 else rng.integers(len(names)) for names in given]
        words = ["*" if p == slice(None) else rng.choice([n[p], str(p)]) for p, n in zip(places, given, strict=True)]
        head, shape = f"{kind}:{' : '.join(words)}", table.shape[len(places) :]
        values = rng.integers(-9, 9, shape) if kind == "R" else rng.multinomial(4, [1 / shape[-1]] * shape[-1]) / 4
        values = np.broadcast_to(values, shape)
        form = "numbers" if kind == "R" else rng.choice(["numbers", "cells", "word"])
        if form == "word":
            word = rng.choice(["uniform", "reset" if len(places) == 2 else "identity"]) if kind == "T" else "uniform"
            values = {"uniform": 1 / shape[-1], "reset": start, "identity": np.eye(3)}[word]
            lines.append(f"{head} {word}")
        elif form == "cells" and len(places) == 2:
            lines += [f"{head} : * 0"] * rng.integers(2) + [f"{head} : {i} {p}" for i, p in enumerate(values)]
        else:
            values = rng.permuted(values, axis=-1) if shape else values
            lines.append(f"{head}\n{' '.join(map(str, values.ravel()))}  # T: a comment")
        table[tuple(places)] = values
    problem = read_pomdp(saved("\n".join(lines)))
    assert problem.transition == pytest.approx(tables["T"])
    assert problem.observation == pytest.approx(tables["O"])
    assert problem.reward == pytest.approx(np.einsum("ast,ato,asto->as", *tables.values()))


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", [1 / 3] * 3),
        ("start: uniform", [1 / 3] * 3),
        ("start: b", [0, 1, 0]),
        ("start: a c", [0.5, 0, 0.5]),
        ("start: 2", [0, 0, 1]),
        ("start: 1 0 0", [1, 0, 0]),
        ("start:\n2.5e-1 .25 0.5", [0.25, 0.25, 0.5]),
        ("start include: a 2", [0.5, 0, 0.5]),
        ("start exclude : a", [0, 0.5, 0.5]),
    ],
)
def test_starts(saved, line, start):
    assert read_pomdp(saved(f"{HEAD}{line}\n{BODY}")).start == pytest.approx(start)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").replace(" ", "\t").encode(),
        lambda text: f"# café\n{text}".encode("latin-1"),
    ],
)
def test_a_file_saved_another_way_is_the_same_problem(saved, resave):
    np.testing.assert_equal(vars(read_pomdp(saved(resave(EXAMPLE.read_text())))), vars(read_pomdp(EXAMPLE)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", 'line 1: expected "states:", but found the end'),
        (HEAD.encode("utf-16"), "not UTF-8"),
        (HEAD.replace("0.9", "1.5"), "line 1: expected a discount from 0 to 1"),
        (HEAD.replace("discount: 0.9", ""), "add it, or give --discount"),
        (HEAD.replace("a b c", "a b a"), 'line 2: two states are named "a"'),
        (HEAD.replace("a b c", "a, b, c"), "line 2: expected names of states"),
        (HEAD.replace("actions", "Actions"), 'line 3: "Actions" is no keyword'),
        (HEAD + "states: 2", 'line 5: "states" is given twice'),
        (HEAD + "start: 0.5 0.4 0", "line 5: start must be probabilities that sum to 1, not to 0.9"),
        (HEAD + "start exclude: *", "line 5: start allows no state"),
        (HEAD + BODY + "start: a", 'line 7: "start" is out of place'),
        (HEAD + BODY + "T: go : d : a 1", "line 7: expected one of the states .* found 'd'"),
        (HEAD + BODY + "T: 2 identity", "line 7: expected one of the actions"),
        (HEAD + BODY + "T: go : a : b 0.5\n\nR: * : * : * : * 1", 'line 7: the row "T: go : a" sums to 1.5'),
        (HEAD + BODY + "T: go : a 1 0\nT: * identity", "line 8: expected number 3 of 3 for the T entry of line 7"),
        (HEAD + BODY + "O: go : a 1 0 0", "line 7: too many numbers"),
        (HEAD + BODY + "T: go : a -0.5 0.5 1", "line 7: expected a probability"),
        (HEAD + BODY + "R: * : * : * : * nan", "line 7: expected a number"),
        (HEAD + BODY + "R: * : * : * : * 1e999", "line 7: expected a number no larger"),
        (HEAD + "T: * identity", 'no entry gives the row "O: go : a"'),
        (HEAD.replace("observations: x y", "") + BODY, 'line 6: an O entry needs "observations:"'),
        (HEAD.replace("a b c", "1000000000"), "line 2: .* limit of 20,000"),
        (HEAD.replace("a b c", "9000").replace("x y", "9000"), "too large"),
        (HEAD.replace("a b c", "9000") + "T: * uniform", "line 5: too large"),
    ],
)
def test_a_faulty_file_gets_one_line(saved, text, message):
    with pytest.raises(InputError, match=message) as caught:
        read_pomdp(saved(text))
    assert "problem.pomdp" in str(caught.value) and "\n" not in str(caught.value)


def test_bayes_rule():
    problem = read_pomdp(EXAMPLE)
    heard_red = problem.update(problem.start, 0, 0)
    assert heard_red == pytest.approx([0.7, 0.15, 0.15, 0])
    assert problem.update(heard_red, 1, 4) == pytest.approx(np.array([0.035, 0.1425, 0.1425, 0]) / 0.32)
    with pytest.raises(ValueError, match="yes cannot follow ask"):
        problem.update(heard_red, 0, 3)


@pytest.mark.parametrize("seed", range(8))
def test_the_bounds_hold_whenever_planning_stops_and_the_lower_one_meets_the_optimum(seed):
    problem = random_problem(seed, 0.4)
    exact, tail = optimum(problem, 9), 0.4**9 / 0.6
    for checks in (0, 2, 20, 60, 400):
        solution = solve(problem, "pbvi", after(checks))
        assert solution.value <= exact + tail and solution.upper_bound >= exact - tail
    assert solution.value >= exact - tail


@pytest.mark.parametrize(("seed", "discount"), [(0, 1), (1, 1), (2, 0.9), (3, 0.2)])
def test_a_horizon_gives_the_exact_value_of_so_many_steps(seed, discount):
    problem = random_problem(seed, discount)
    assert solve(problem, "pbvi", after(2000), horizon=5).value == pytest.approx(optimum(problem, 5), abs=1e-6)


def test_sparse_transitions_give_the_same_values():
    dense = random_problem(0, 0.4)
    sparse = replace(dense, transition=tuple(map(csr_array, dense.transition)))
    for planner in PLANNERS.values():
        assert planner(sparse).value(dense.start) == pytest.approx(planner(dense).value(dense.start), abs=1e-6)


def test_only_planners_that_track_beliefs_value_a_question():
    problem = read_pomdp(EXAMPLE)
    doubtful, sure = np.array([0.6, 0.3, 0.1, 0]), np.array([0.005, 0.99, 0.005, 0])
    for name, planner in PLANNERS.items():
        policy = planner(problem)
        assert problem.actions[policy.action(sure)] == "add-blue"
        assert problem.actions[policy.action(doubtful)].startswith("add") == (name == "mdp")


def test_planning_twice_gives_the_same_vectors():
    first, second = (pbvi(random_problem(3, 0.95), effort=5e8) for _ in range(2))
    assert len(first.vectors) > 2 and np.array_equal(first.vectors, second.vectors)


@pytest.mark.parametrize("planner", [pbvi, grid])
def test_further_beliefs_are_planned_for(planner):
    problem = read_pomdp(EXAMPLE)
    served, belief = replace(problem, start=np.array([0, 0, 0, 1.0])), np.array([0.57, 0.31, 0.12, 0])
    reference = pbvi(replace(problem, start=belief)).value(belief)
    following = np.vstack([belief, problem.outcomes(belief[None]).belief])
    without, given = (planner(served, beliefs).value(belief) for beliefs in (None, following))
    assert abs(given - reference) < min(0.3, abs(without - reference))


@pytest.mark.parametrize(
    ("name", "options", "value"),
    [("tiger.95", (), 19.3714), ("tiger.95", ("--discount", 0.75), 1.93344), ("voicemail", (), 2.72893)],
)
def test_published_values(solved, shared, name, options, value):
    result = solved(shared / f"data/pomdp/{name}.pomdp", *options)
    assert result["value"] == pytest.approx(value, abs=1e-4)
    assert result["converged"] and result["value_is"] == "lower_bound"


@pytest.mark.parametrize(
    ("planner", "value", "value_is"),
    [("mdp", 200, "upper_bound"), ("qmdp", 189, "upper_bound"), ("grid", 19.37, "estimate")],
)
def test_the_other_planners_on_tiger(solved, shared, planner, value, value_is):
    result = solved(shared / "data/pomdp/tiger.95.pomdp", "--planner", planner)
    assert (result["value"], result["value_is"]) == (pytest.approx(value, abs=0.2), value_is)


def test_the_policy_for_hallway_earns_its_lower_bound(shared):
    problem = read_pomdp(shared / "data/pomdp/hallway.pomdp")
    policy = pbvi(problem, effort=None, expired=after(900))
    earned = returns(problem, policy, episodes=400, steps=110)
    assert 0.95 <= policy.value(problem.start) <= earned.mean() + 3 * earned.std() / 400**0.5


def test_tag_is_read_sparsely_and_stays_within_the_published_bounds(shared):
    problem = read_pomdp(shared / "data/pomdp/tagAvoid.pomdp")
    assert sum(matrix.nnz for matrix in problem.transition) < 12_000
    assert -8 < solve(problem, "pbvi", after(1100)).value < -1.2


def test_an_mdp_with_costs_is_solved_exactly(solved, saved):
    text = """values: cost discount: 0.5 actions: wait walk states: far near home start: far
        T: wait identity  T: walk 0 1 0  0 0 1  0 0 1
        R: wait 9 9 9  9 9 9  0 0 0  R: walk : far 0 4 0  R: walk : near : home 2"""
    result = solved(saved(text))
    assert (result["value"], result["value_is"]) == (pytest.approx(-5), "exact")


def test_without_a_discount_episodes_are_solved_and_endless_rewards_refused(run, solved, saved):
    # Neither action reaches the end alone, and each step on the way costs 1.
    maze = "start: a T: * identity T: go : a 0 1 0 T: stay : b 0 0 1 O: * uniform R: * : * : * : * -1 "
    assert solved(saved(HEAD + maze + "R: * : c : * : * 0"), "--discount", 1)["value"] == pytest.approx(-2)
    endless = saved(HEAD.replace("0.9", "1") + maze)
    assert "give a --horizon" in run("policy", "solve", endless, status=1).stderr
    assert solved(endless, "--horizon", 7)["value"] == pytest.approx(-7)


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_planner_with_no_time_still_answers(solved, planner):
    result = solved(EXAMPLE, "--planner", planner, "--seconds", 1e-9)
    assert not result["converged"] and result["value"] >= -400


def test_the_written_policy_has_the_printed_value(run, tmp_path):
    out = tmp_path / "jacket.alpha"
    printed = run("policy", "solve", EXAMPLE, "--out", out).stdout
    rows = np.array(out.read_text().split(), float).reshape(-1, 5)
    assert f"{rows[:, 1:4].mean(axis=1).max():.6g} (a lower bound" in printed
    assert "must end in .alpha" in run("policy", "solve", EXAMPLE, "--out", tmp_path / "a.pomdp", status=1).stderr


def test_reading_stops_when_the_time_is_up(tmp_path):
    (tmp_path / "long.pomdp").write_text("discount: 0.9\nstates: 2\nactions: 1\n" + "T: * identity\n" * 100 + "wrong")
    with pytest.raises(InputError, match="time ran out while it was being read"):
        read_pomdp(tmp_path / "long.pomdp", expired=after(50))


def test_a_problem_at_the_limits_is_read_in_few_steps_and_answered(tmp_path):
    sizes = "discount: 0.5\nstates: 20000\nactions: 50\nobservations: 20\n"
    (tmp_path / "wide.pomdp").write_text(sizes + "T: * identity\nO: * uniform\nR: * : * : * : * 1")
    profile = cProfile.Profile()
    problem = profile.runcall(read_pomdp, tmp_path / "wide.pomdp")
    assert pstats.Stats(profile).total_calls < 10 * len(problem.states)  # and none for each action and state
    assert solve(problem, "pbvi", lambda: True).value == pytest.approx(2)


def test_a_large_undiscounted_solve_gives_its_value_or_is_ended_in_time(tmp_path):
    sizes = "discount: 1\nstates: 1500\nactions: 1\nobservations: 1\n"
    (tmp_path / "p.pomdp").write_text(sizes + "T: 0 : * : 0 1\nO: * uniform\nR: 0 : 7 : * : * 1500")
    problem = read_pomdp(tmp_path / "p.pomdp")
    assert blind_policies(problem, lambda: False).value(problem.start) == pytest.approx(1)
    with pytest.raises(UnsolvableError, match="time ran out"):
        blind_policies(problem, lambda: True)
