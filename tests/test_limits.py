"""Input that would take all memory or time gets one line. Each batch runs in a process with little of either."""

import json
import resource
import shutil
import subprocess
import sys
import tomllib

import pytest
from folders import KIOSK
from one_template import say

from ontology.records import InputError, read_toml
from scenetalk.evaluation.check.lexicon import wordings
from simulator.language.english.writing.agreement import mark, noun_phrase

TEMPLATES = {
    "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}": "{% for %} is not allowed",
    "{% if 1 %}{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}{% endif %}": "{% for %}",
    "{{ 9**(9**9) }}": "arithmetic",
    "{{ 'x' * 10**10 }}": "arithmetic",
    "{{ '%9999999999s' % 'x' }}": "arithmetic",
    "{{ 1/0 }}": "arithmetic",
    "{{ thing + 1 }}": "arithmetic",
    "{{ thing + value }}": "join words with ~",
    "{{ value < 1 }}": "compare like with like",
    "{{ value[::0] }}": "zero",
    "{{ value[1:] }}": "cuts a mention",
    "{% include 'x' %}": "{% include %}",
    "{% if 1 %}{% set a = value ~ value %}{% endif %}": "not allowed",
    "{{ 'x' | center(9999999999) }}": '"center" is not allowed',
    "{{ 'x'.ljust(9999999999) }}": "not allowed",
    "{{ '{:9999999999}'.format(1) }}": "not allowed",
    "{{ lipsum(999999999) }}": "not allowed",
    "{{ value.upper }}": "not allowed",
    "{{ say }}": "no variable",
    "{{ say(1) }}": "in quotes",
    "{{ say('rule', depth=-99999) }}": "not allowed",
    "{{ say('rule') }}": "call one another",
    "{{ say('wide0') }}": "200 times",
    "{{ '\\ue000' }}": "private-use",
    "{{ 'x'" + "|replace('x', 'xxxxxxxxxxxxxxxx')" * 15 + " }}": "10,000 characters",
    "{{ long }}" * 400: "10,000 characters",
    "{{ " + "(" * 400 + "1" + ")" * 400 + " }}": "too intricate",
    "{{ " + "-" * 900 + "1 }}": "too intricate",
    "{{ " + "9" * 4500 + " }}": "1,000 characters",
    "[" * 2000 + "]" * 2000: "nested more than",
    "{% if " * 100_000: "5,000 characters",
}
SAYING = """
rules = {f"wide{n}": {"plain": ["{{ say('wide%d') }}" % (n + 1) * 50]} for n in range(9)} | {"wide9": {"plain": [""]}}
def attempt(template):
    grammar = parse_record(Grammar, {"rules": rules | {"rule": {"plain": [template]}}}, "phrases")
    variables = {"thing": noun_phrase("it", False), "value": mark("red", 0), "long": "x" * 100}
    Expander(WeightedGrammar(grammar, {}), random.Random(0)).say("rule", variables)
"""
TOML = {
    "a = " + "[" * 5000 + "]" * 5000: "nested more than",
    "a = " + "{a = " * 5000 + "1" + "}" * 5000: "nested more than",
    "a." * 20_000 + "a = 1": "nested more than",
    "'a' . " * 20_000 + "a = 1": "nested more than",
    "[" + '"=".' * 20_000 + "a]": "nested more than",
    "a = '''x''''\nb = {" + "1." * 20_000 + "a = 1}": "line 2: a key or value is nested",
    "a = " + "9" * 5000: "64 bits",
    "a = [-" + "9" * 20 + "]": "64 bits",
    "a = 0x" + "f" * 5000: "64 bits",
    "a = " + "9" * 5000 + ".": "64 bits",
    "".join(f"k{n}.a.a.a.a.a.a.a.a.a=1\n" for n in range(100_000)): "too many keys",
    "#" * 6_000_000: "larger than",
    'a = """' + '\\"""' * 100_000: "not valid TOML",
}
READING = """
def attempt(text):
    path = pathlib.Path("settings.toml")
    path.write_text(text)
    read_toml(path)
"""
BATCH = """
import json, pathlib, random, sys
from ontology.domain import Grammar
from ontology.records import InputError, parse_record, read_toml
from simulator.language.english.writing.agreement import mark, noun_phrase
from simulator.language.grammar import Expander, WeightedGrammar
%s
for case in json.load(sys.stdin):
    try:
        attempt(case)
        print("accepted")
    except InputError as error:
        print("refused:", error)
"""


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize(("attempt", "cases"), [(SAYING, TEMPLATES), (READING, TOML)], ids=["templates", "toml"])
def test_costly_input_is_refused_in_one_short_line(attempt, cases, tmp_path):
    command, given = [sys.executable, "-c", BATCH % attempt], json.dumps(list(cases))
    done = subprocess.run(command, input=given, capture_output=True, text=True, cwd=tmp_path, preexec_fn=cap)
    assert done.returncode == 0, done.stderr
    for line, cause in zip(done.stdout.splitlines(), cases.values(), strict=True):
        assert line.startswith("refused:") and cause in line and len(line) < 400, line


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{% if thing.size > 1 %}all{% elif name in ['a', 'b'] %}ab{% else %}{{ thing.it }}{% endif %}", "it"),
        ("{{ name | replace('e', 'es') | upper }} {{ name[:-1] + 'y' }} {{ name[-1] }}", "SIZES sizy e"),
        ("{{ 'an' if name.startswith(('a', 'e')) else 'a' }} {{ name.title() }}", "a Size"),
        ("{{ other | default('none') }} {{ other is defined }} {{ thing | capitalize }}", "none False Hat"),
        ("{{ 'for ' ~ value }}", f"for {mark(mark('red', 1), 0)}"),
    ],
)
def test_what_a_template_may_hold(template, words):
    assert say(template, thing=noun_phrase("hat", False), name="size", value=mark(mark("red", 1), 0)) == words


def test_a_template_is_refused_before_any_work_even_if_it_is_never_drawn(run, tmp_path):
    shutil.copytree(KIOSK, tmp_path / "shop")
    (tmp_path / "shop/phrases").mkdir()
    (tmp_path / "shop/phrases/own.toml").write_text('rules.unused.plain = ["{{ 1/0 }}"]')
    assert "arithmetic" in run("generate", tmp_path / "out", "--domain", tmp_path / "shop", status=1).output
    assert not (tmp_path / "out").exists()


def test_the_check_does_not_list_a_trillion_wordings():
    with pytest.raises(InputError, match="too many wordings"):
        wordings("[a|b]" * 40)


def test_strings_and_comments_do_not_count_towards_the_limits(tmp_path):
    noise = "[{." * 40 + "9" * 200
    text = f'''a = "\\"{noise}" # {noise}\nb = \'{noise}\\\'\nc = """\n""{noise}""""\nd = [{"0.5, " * 40}]
e = {2**64 - 1}\nf = 0.{"3" * 30}\ng = 1979-05-27T07:32:00.5Z\nh.i = \'\'\'\'{noise}\'\'\'\'\n'''
    (tmp_path / "a.toml").write_text(text)
    assert read_toml(tmp_path / "a.toml") == tomllib.loads(text)


@pytest.mark.parametrize(
    ("text", "cause"), [("a =\u00a01", "no-break space"), ("```toml\na = 1\n```", "remove the ```")]
)
def test_what_pasting_did_to_a_file_is_named(text, cause, tmp_path):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_toml(tmp_path / "a.toml")


@pytest.mark.parametrize("value", ["[" * 400 + "]" * 400, "[" * 10**5, "9" * 5000], ids=["deep", "deeper", "huge"])
@pytest.mark.parametrize(
    "command", ["report {0}", "score dst --gold {0} --predictions {0}", "paraphrase import {1} {0}"]
)
def test_deep_or_huge_json_is_refused(command, value, run, tmp_path):
    shutil.copytree(KIOSK.parent / "released/format1", tmp_path, dirs_exist_ok=True)
    (tmp_path / "a.json").write_text(f'{{"dialogue_data": [], "split": {value}}}')
    line = run(*(word.format(tmp_path / "a.json", tmp_path / "corpus") for word in command.split()), status=1).output
    assert line.count("\n") == 1 and ("nested" in line or "not valid JSON" in line)
