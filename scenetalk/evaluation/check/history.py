"""What the finished goals of a dialog let a speaker recall."""

from collections.abc import Sequence

from ontology.acts import Intent
from ontology.description import Recall
from ontology.dialog import Turn
from scenetalk.evaluation.check.truth import Truth

SEARCHES = (Intent.REQUEST_GET, Intent.INFORM_REFINE, Intent.INFORM_GET)


class History:
    def __init__(self) -> None:
        self.offers: list[tuple[int, ...]] = []
        self.offers_have_order = True
        self._turns: list[Turn] = []
        self._asked: list[int] = []
        self._misheard_as: list[int] = []
        self._carted: list[int] = []

    def finish(self, goal: Sequence[Turn], corrects: bool = False) -> None:
        request, reply = goal[0].user, goal[-1].assistant
        if corrects and self._turns:
            self._asked = [each for each in self._asked if each not in self._turns[-1].assistant.objects]
        self._turns += goal
        if heard := goal[-1].heard:
            self._misheard_as += heard.objects
        if request.intent in SEARCHES and reply.objects:
            self.offers.append(reply.objects)
            if any(len(mention.objects) > 1 for mention in reply.mentions):
                self.offers_have_order = False
        elif request.intent in (Intent.ASK_GET, Intent.REQUEST_COMPARE) and not heard:
            self._asked += request.objects
        elif request.intent is Intent.REQUEST_ADD_TO_CART:
            self._carted += reply.objects

    def offered(self) -> list[int]:
        """In the order first offered."""
        return list(dict.fromkeys(each for offer in self.offers for each in offer))

    def latest_two(self) -> tuple[int, ...]:
        """The objects of the latest reply that had two, if no other object has come up in a reply since."""
        since: set[int] = set()
        for turn in reversed(self._turns):
            objects = turn.assistant.objects
            if len(objects) > 1:
                return objects if len(objects) == 2 and since.issubset(objects) else ()
            since.update(objects)
        return ()

    def recall(self, recall: Recall) -> dict[int, Truth]:
        if recall == "shown":
            fitting, doubtful = self.offered(), self._mentioned(first_by="assistant")
        elif recall == "asked":
            fitting = self._asked
            doubtful = [each for turn in self._turns for each in turn.user.objects] + self._misheard_as
        elif recall == "mentioned":
            fitting = [each for turn in self._turns for each in turn.assistant.objects]
            doubtful = self._mentioned(first_by="assistant") + self._mentioned(first_by="user")
        else:
            fitting, doubtful = self._carted, []
        return dict.fromkeys(doubtful, Truth.DOUBTFUL) | dict.fromkeys(fitting, Truth.FITS)

    def _mentioned(self, first_by: str) -> list[int]:
        first: dict[int, str] = {}
        for turn in self._turns:
            for speaker, utterance in (("user", turn.user), ("assistant", turn.assistant)):
                for mention in utterance.mentions:
                    first = dict.fromkeys(mention.objects, speaker) | first
        return [each for each, speaker in first.items() if speaker == first_by]
