"""The benchmark as a task of Inspect, which finds it by the package's entry point. Needs the `inspect` extra."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState, generate

from ontology.records import parse_record
from scenetalk.evaluation.benchmark.exam import Exam, Question, Setup
from scenetalk.evaluation.benchmark.figures import grouped, scores, units
from scenetalk.evaluation.benchmark.grading import Grade, grade
from scenetalk.evaluation.score.groups import NEEDED
from scenetalk.formats.prompts import Picture
from scenetalk.model_server import Reply, data_address


@task
def benchmark(
    corpus: str,
    task: str = "coref",
    split: str | None = None,
    dialogs: int | None = None,
    turns: int | None = None,
    control: str | None = None,
    objects: str = "marks",
    text: str = "best",
) -> Task:
    """One task of a Scenetalk corpus. The parameters are the options of `scenetalk evaluate`."""
    chosen = {"tasks": [task], "split": split, "dialogs": dialogs, "turns": turns}
    setup = parse_record(Setup, chosen | {"control": control, "objects": objects, "text": text}, "-T").model_dump_json()
    exam, questions = _exam(corpus, setup)
    address = cache(lambda picture: data_address(exam.png(picture)))
    return Task(
        dataset=[_sample(id_, question, address) for id_, question in questions.items()],
        solver=generate(),
        scorer=labels(corpus, setup),
        metadata={"corpus_fingerprint": exam.corpus.manifest.fingerprint},
    )


@metric(scores="unreduced")
def figures() -> Metric:
    """Those of `scenetalk evaluate`, over all turns and over those that need the picture."""

    def compute(samples: list[SampleScore]) -> dict[str, float]:
        counted = units([Grade.model_validate(sample.score.metadata) for sample in samples]) if samples else []
        groups = {"": counted, "needing_picture_": grouped(counted, "picture").get(NEEDED, [])}
        values = {"unreadable": float(sum(each.fault == "unreadable" for each in counted))}
        for prefix, group in groups.items():
            for name, estimate in scores(group).figures.items() if group else ():
                ends = {"": estimate.value, "_low": estimate.low, "_high": estimate.high}
                values |= {prefix + name + suffix: end for suffix, end in ends.items() if end is not None}
        return values

    return compute


@scorer(metrics=[figures()])
def labels(corpus: str, setup: str) -> Scorer:
    """Its arguments are plain text, so that Inspect can log them and score the log again."""

    async def score(state: TaskState, target: Target) -> Score:
        exam, questions = _exam(corpus, setup)
        cut_off = bool(state.output.choices) and state.output.stop_reason in ("max_tokens", "model_length")
        reply = Reply(state.output.completion, "cut off" if cut_off else "finished", 0, 0)
        graded = grade(exam.corpus, questions[str(state.sample_id)], reply)
        value = graded.row[0] if graded.right is None else float(graded.right)
        return Score(value=value, explanation=graded.fault, metadata=graded.model_dump(mode="json"))

    return score


@cache
def _exam(corpus: str, setup: str) -> tuple[Exam, dict[str, Question]]:
    exam = Exam(Path(corpus), Setup.model_validate_json(setup))
    return exam, {f"{question.dialog.id}-{question.example.turn}": question for question in exam.questions}


def _sample(id_: str, question: Question, address: Callable[[Picture], str]) -> Sample:
    parts = question.example.prompt
    message = ChatMessageUser(
        content=[
            ContentText(text=part) if isinstance(part, str) else ContentImage(image=address(part)) for part in parts
        ]
    )
    metadata = {"scene": question.scene, **question.groups}
    return Sample(input=[message], target=question.example.target, id=id_, metadata=metadata)
