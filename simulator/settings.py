"""What a user can set about dialogs."""

from typing import Annotated, Literal, Self

import networkx as nx
from pydantic import Field, model_validator

from ontology.description import MentionKind
from ontology.dialog import GoalKind
from ontology.records import Record

Chance = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0)]
Transitions = dict[GoalKind | Literal["start"], dict[GoalKind | Literal["end"], Weight]]
Successors = dict[str, dict[str, float]]

DEFAULT_TRANSITIONS: Transitions = {
    "start": {"browse": 56, "ask": 12, "similar": 9, "compare": 23},
    "browse": {"refine": 80, "ask": 30, "compare": 50, "similar": 14, "add_to_cart": 12, "browse": 30, "end": 60},
    "refine": {"refine": 6, "ask": 30, "compare": 44, "similar": 6, "add_to_cart": 24, "browse": 30, "end": 90},
    "ask": {"add_to_cart": 40, "refine": 14, "similar": 16, "compare": 22, "browse": 20, "ask": 14, "end": 60},
    "similar": {"ask": 30, "compare": 30, "add_to_cart": 20, "browse": 24, "end": 90},
    "compare": {"add_to_cart": 60, "refine": 8, "ask": 14, "similar": 8, "browse": 20, "end": 60},
    "add_to_cart": {"browse": 13, "ask": 10, "similar": 6, "compare": 16, "add_to_cart": 17, "end": 150},
}
# Where all can be seen there is nothing to ask or compare, so shoppers come to the point.
NOTHING_HIDDEN: Transitions = {
    "start": {"browse": 35, "similar": 20, "add_to_cart": 45},
    "browse": {"refine": 40, "similar": 10, "add_to_cart": 40, "browse": 10, "end": 60},
    "refine": {"refine": 6, "similar": 6, "add_to_cart": 40, "browse": 10, "end": 90},
    "similar": {"add_to_cart": 40, "browse": 10, "end": 90},
    "add_to_cart": {"browse": 15, "similar": 15, "add_to_cart": 40, "end": 70},
}


class DialogSettings(Record):
    transitions: Transitions = Field(
        DEFAULT_TRANSITIONS, description="Weights of the goal that follows each goal, among those that make sense."
    )
    min_goals: int = Field(3, ge=1, le=50, description="Before this many, 'end' is taken only if nothing else can be.")
    max_turns: int = Field(10, ge=2, le=100)
    two_views: Chance = Field(0.17, description="A dialog moves to an overlapping view.")
    matched: Chance = Field(0.9, description="A request about objects tries for the matched set.")
    careless: Chance = Field(0.45, description="Any other request about objects tries an ambiguous mention.")
    relax: Chance = Field(0.95, description="The shopper loosens a search that found nothing.")
    second_thoughts: Chance = Field(0.22, description="The shopper asks one more question before buying.")
    noise: Chance = Field(0, description="The assistant mishears a word for a visible value or a side.")

    # Difficulty.
    mention_kinds: dict[MentionKind, Weight] = Field({}, description="Scales how readily the shopper uses each kind.")
    sparing: bool = Field(False, description="It says where a thing is only if its look would not do by itself.")
    anchor_chain: int = Field(1, ge=1, le=3, description="The most anchors in a row.")
    views: int = Field(2, ge=2, le=6, description="The most views of a dialog that moves.")
    exclusions: Chance = Field(0, description="A mention tries to say what its object is not.")
    comes_back: Chance = Field(0, description="A new need is for something that was passed over earlier.")
    sets: Chance = Field(0, description="A new need starts by asking which of a set of objects meet a bound.")
    absent: Chance = Field(0, description="A new need starts with a mention that fits nothing.")
    corrections: Chance = Field(0, description="A question turns out to have been about the wrong object.")

    @property
    def has_challenges(self) -> bool:
        return bool(self.comes_back or self.sets or self.absent or self.corrections)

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
