"""What a user can set about dialogs."""

from typing import Annotated, Literal, Self

import networkx as nx
from pydantic import Field, model_validator

from ontology.dialog import GoalKind
from ontology.records import Record

Chance = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0)]
Transitions = dict[GoalKind | Literal["start"], dict[GoalKind | Literal["end"], Weight]]
Successors = dict[str, dict[str, float]]

DEFAULT_TRANSITIONS: Transitions = {
    "start": {"browse": 76, "ask": 10, "similar": 7, "compare": 7},
    "browse": {"refine": 40, "ask": 22, "compare": 18, "similar": 13, "add_to_cart": 13, "browse": 6, "end": 14},
    "refine": {"refine": 6, "ask": 22, "compare": 14, "similar": 9, "add_to_cart": 28, "browse": 14, "end": 36},
    "ask": {"add_to_cart": 30, "similar": 16, "compare": 14, "browse": 26, "ask": 8, "end": 36},
    "similar": {"ask": 26, "compare": 22, "add_to_cart": 26, "browse": 18, "end": 36},
    "compare": {"add_to_cart": 42, "ask": 10, "similar": 14, "browse": 26, "end": 36},
    "add_to_cart": {"browse": 18, "ask": 4, "similar": 5, "compare": 3, "end": 130},
}


class DialogSettings(Record):
    transitions: Transitions = Field(DEFAULT_TRANSITIONS, description="Weights of the goal that follows each goal.")
    min_goals: int = Field(3, ge=1, le=50, description="Before this many, 'end' is taken only if nothing else can be.")
    max_turns: int = Field(10, ge=2, le=100)
    two_views: Chance = Field(0.17, description="A dialog moves to an overlapping view.")
    matched: Chance = Field(0.6, description="A request about objects tries for the matched set.")
    careless: Chance = Field(0.26, description="Any other request about objects tries an ambiguous mention.")
    relax: Chance = Field(0.6, description="The shopper loosens a search that found nothing.")
    second_thoughts: Chance = Field(0.08, description="The shopper asks one more question before buying.")
    noise: Chance = Field(0, description="The assistant mishears a word for a visible value or a side.")

    @model_validator(mode="after")
    def _every_walk_can_end(self) -> Self:
        graph = goal_graph(self.transitions)
        if "start" not in graph or graph.out_degree("start") == 0 or graph.has_edge("start", "end"):
            raise ValueError('transitions: "start" must lead to at least one goal, and not straight to "end"')
        for goal in sorted(nx.descendants(graph, "start") - {"end"}):
            if "end" not in nx.descendants(graph, goal):
                raise ValueError(f'transitions: no path leads from "{goal}" to "end"; give it one')
        return self


def goal_successors(transitions: Transitions) -> Successors:
    graph = goal_graph(transitions)
    return {goal: {then: edge["weight"] for then, edge in graph[goal].items()} for goal in graph}


def goal_graph(transitions: Transitions) -> nx.DiGraph:
    graph = nx.DiGraph()
    # Sorted, so that the order of a settings file's lines changes no dialog.
    edges = sorted((goal, then, weight) for goal, row in transitions.items() for then, weight in row.items() if weight)
    graph.add_weighted_edges_from(edges)
    return graph
