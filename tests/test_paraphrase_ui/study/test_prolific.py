"""Our links, codes, lists and prices, held to what Prolific documents.

- Placeholders: docs.prolific.com, "The study object".
- The completion address: docs.prolific.com/documentation/core-concepts/reviewing-submissions-and-rewards.
- Bonuses: docs.prolific.com/api-reference/bonuses/create-bonus-payments. Each line is `<participant_id>,<amount>\\n`
  in whole units of the currency, and an id that took no part in the study fails the whole list.
- Approvals: one id a line, as Prolific's own command line reads them.
"""

import html
import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest
from crowd import Visitor, material_of, reworded, serving

from scenetalk.corpus.reader import Corpus

PLACEHOLDERS = {name: f"{{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")}
STUDY = "60d9aadeb86739de712faee0"
# Prolific's own example, and two that a careless reader or writer would take for numbers.
ANN, BOB, CY = "60ffe5c8371090c7041d43f8", "012345678901234567890123", "5e1234567890123456789012"


@pytest.fixture
def corpus(small_corpus, tmp_path):
    return Corpus(shutil.copytree(small_corpus.path, tmp_path / "corpus"))


def announced(server):
    """Each round's link, with its codes by outcome."""
    rounds = re.findall(r": (https://\S+)\n  codes: (.*)", server.said)
    return {link: dict(code.rsplit(" ", 1) for code in codes.split(", ")) for link, codes in rounds}


def sent_by_prolific(server, link, participant):
    values = {"PROLIFIC_PID": participant, "STUDY_ID": STUDY, "SESSION_ID": participant[::-1]}
    for name, value in values.items():
        link = link.replace(PLACEHOLDERS[name], value)
    visitor = Visitor(server.url, participant, urlsplit(link).path.strip("/"))
    visitor.link = dict(parse_qsl(urlsplit(link).query))
    return visitor


def way_back(page):
    (address,) = re.findall(r'href="(https://[^"]*)"', page.text)
    return html.unescape(address)


@pytest.mark.parametrize("group", ["paraphrase", "qa"])
def test_links_and_codes(corpus, group):
    with serving(corpus, "--public-url", "https://study.example.org/", group=group) as server:
        rounds = announced(server)
        second = list(rounds)[1]
        nothing_to_do = sent_by_prolific(server, second, ANN).page()
    assert way_back(nothing_to_do) == f"https://app.prolific.com/submissions/complete?cc={rounds[second]['no work']}"
    for link, codes in rounds.items():
        assert re.fullmatch(r"https://study\.example\.org/[a-z]+/", link.partition("?")[0])
        assert dict(part.split("=") for part in link.partition("?")[2].split("&")) == PLACEHOLDERS
        assert len(set(codes.values())) == 3  # a study's codes must differ
        assert all(re.fullmatch("[A-Z]{8}", code) for code in codes.values())


def test_endings_and_lists(corpus, run):
    run("paraphrase", "plan", corpus.path, "--dialogs", 3, "--per-worker", 1, "--bonus", 1234.5)
    with serving(corpus) as server, serving(corpus, "--public-url", "https://study.example.org") as public:
        link, codes = next(iter(announced(public).items()))  # its cookies are for HTTPS alone, so workers use the other
        hasty = sent_by_prolific(server, link, CY)
        hasty.consent()
        hasty.take_quiz(corpus, right=False)
        endings = [(hasty.take_quiz(corpus, attempt=2, right=False), "failed quiz")]
        for participant in (ANN, BOB):
            visitor = sent_by_prolific(server, link, participant)
            task = visitor.start(corpus).task
            visitor.send(task["address"], body={"texts": reworded(material_of(corpus, task))})
            endings.append((visitor.page(), "completed"))
    for page, outcome in endings:
        assert page.code == codes[outcome]
        assert way_back(page) == f"https://app.prolific.com/submissions/complete?cc={codes[outcome]}"

    written = re.findall("Wrote (.*)", run("paraphrase", "status", corpus.path, "--lists").output)
    lists = sorted((corpus.path / name).read_bytes().decode("ascii") for name in written)
    assert lists == [f"{ANN}\n{BOB}\n", f"{ANN},1234.50\n{BOB},1234.50\n"]


@pytest.fixture(params=["paraphrase", "qa"])
def priced(request, corpus, run):
    def price(*options, status=0):
        terms = ["--dialogs", 10, "--per-worker", 10, "--minutes", 5.7, "--dry-run"]
        return " ".join(run(request.param, "plan", corpus.path, *terms, *options, status=status).output.split())

    return price


def test_the_plan_names_its_fee(priced):
    # One place of 3 + 10 * 5.7 minutes earns 12.00.
    for options, cost, rate in (
        ([], "16.00", "33.3%. The fee is Prolific's academic rate, before tax (--fee corporate is 42.8%)"),
        (["--fee", "corporate"], "17.14", "42.8%. The fee is Prolific's corporate rate"),
        (["--fee", 0.428], "17.14", "42.8%. The fee is Prolific's corporate rate"),
        (["--fee", 0], "12.00", "0.0%. The fee is as given"),
    ):
        said = priced(*options)
        assert f" 60 12.00 {cost} " in said and rate in said
    assert "academic, corporate, or a share" in priced("--fee", "cheap", status=1)
    assert "fee" in priced("--fee", 42.8, status=1)


def test_the_plan_points_out_low_pay(priced):
    assert "5.99 is below Prolific's least pay of £6 or $8 an hour; raise" in priced("--pay", 5.99)
    assert "6.00 is below Prolific's least pay of £6 or $8 an hour, if your study pays in dollars" in priced("--pay", 6)
    assert "least pay" not in priced("--pay", 8)
