"""Asking about objects and comparing them where the answer matters, and buying what is known to fit."""

from collections.abc import Sequence

from ontology.acts import Intent
from ontology.flow import Move
from simulator.dialog.mind import Mind
from simulator.dialog.needs import Pursuit
from simulator.draws import draw

ASKS_ABOUT_TWO, BUYS_TWO = 0.6, 0.35
MOST_QUESTIONS = 3
ASKS_ABOUT_A_LIKE = 0.6
LEAVES_COMPARISON_OPEN = 0.8


def ask(mind: Mind) -> Move | None:
    return _inquire(mind, Intent.ASK_GET, size=2 if mind.rng.random() < ASKS_ABOUT_TWO else 1)


def compare(mind: Mind) -> Move | None:
    return None if mind.pursuit and mind.pursuit.compared else _inquire(mind, Intent.REQUEST_COMPARE, size=2)


def _inquire(mind: Mind, intent: Intent, size: int) -> Move | None:
    pursuit, compares = mind.pursuit, intent is Intent.REQUEST_COMPARE
    if pursuit is None:
        strangers = mind.of_other_sorts()
        if compares:
            same_sort = mind.ground.appearance.same_sort
            strangers = [id_ for id_ in strangers if len(same_sort(id_).intersection(strangers)) > 1]
        interest, size = mind.interest((), strangers), 2 if compares else 1
    else:
        wondered = [id_ for id_ in pursuit.candidates if compares or _is_wondered_about(mind, id_, pursuit)]
        # It looks at the shelf for a rival to one candidate, or if it has none.
        rivals = mind.rivals(pursuit) if len(pursuit.candidates) < 2 or wondered else []
        interest = mind.interest(wondered, rivals)
        size = size if compares else max(1, min(size, len(interest)))
    if len(interest) < size or not (move := mind.about(intent, interest, size)):
        return None
    if pursuit and pursuit.candidates and size > 1 and set(move.objects).isdisjoint(pursuit.candidates):
        return None
    if compares and not mind.ground.appearance.same_sort(move.objects[0]).issuperset(move.objects):
        return None
    asking = pursuit or mind.sampler.sparked_by(move.objects, mind.pursuits)
    questions = questions_about(mind, move.objects, asking) or _tie_breakers(mind, move.objects, asking)
    if not questions:
        return None
    if pursuit is None:
        mind.begin(asking).to_know.extend(name for name in questions if "ask" not in mind.goals)
    asking.compared |= len(move.objects) > 1
    asking.looked_around |= pursuit is not None and not mind.ground.spoken_of.issuperset(move.objects)
    # An open comparison is answered with the price.
    listed = mind.ground.appearance.items[move.objects[0]].attributes
    only_price = all(mind.domain.slots[name].better == "lower" and name in listed for name in questions)
    if not (compares and only_price and mind.rng.random() < LEAVES_COMPARISON_OPEN):
        move.requested = tuple(questions)
    return move


def _is_wondered_about(mind: Mind, object_id: int, pursuit: Pursuit) -> bool:
    return bool(mind.knowledge.obstacles((object_id,), pursuit) or mind.knowledge.curiosities((object_id,), pursuit))


def questions_about(mind: Mind, objects: Sequence[int], pursuit: Pursuit) -> list[str]:
    """All that stands in the way of buying them, and perhaps one thing more that it would like."""
    questions = mind.knowledge.obstacles(objects, pursuit)
    if not questions or (len(questions) == 1 and mind.rng.random() < ASKS_ABOUT_A_LIKE):
        questions += [name for name in mind.knowledge.curiosities(objects, pursuit) if name not in questions][:1]
    if len(questions) < 2:
        return questions
    mind.rng.shuffle(questions)
    called = {name: set(mind.domain.slots[name].words[0].split()) for name in questions}
    # "The sizes and the size" is left for two turns.
    return [name for name in questions if not any(called[name] < words for words in called.values())][:MOST_QUESTIONS]


def _tie_breakers(mind: Mind, objects: Sequence[int], pursuit: Pursuit) -> list[str]:
    """Where all that it needs is settled, it wants to know which is the better buy."""
    untold = mind.knowledge.untold(objects)
    weights = {name: 2.0 if mind.domain.slots[name].better else 1.0 for name in untold}
    names = [draw(weights, mind.rng)] if weights else []
    pursuit.to_know += names
    return names


def buy(mind: Mind) -> Move | None:
    if mind.pursuit is None:
        move = mind.about(
            Intent.REQUEST_ADD_TO_CART,
            mind.interest((), mind.of_other_sorts()),
            2 if mind.rng.random() < BUYS_TWO else 1,
        )
        if move:
            mind.begin(mind.sampler.sparked_by(move.objects, mind.pursuits, at_any_price=True))
        return move
    ready = mind.knowledge.ready_to_buy(mind.pursuit)
    both = len(ready) > 1 and mind.rng.random() < BUYS_TWO
    move = mind.about(Intent.REQUEST_ADD_TO_CART, mind.interest(ready[:2], ()), 2) if both else None
    return move or mind.about(Intent.REQUEST_ADD_TO_CART, mind.interest(ready[:1], ()))
