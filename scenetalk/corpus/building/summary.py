"""What a command says about the corpus that it wrote."""

from collections import Counter
from collections.abc import Iterator

from scenetalk.corpus.reader import Corpus
from scenetalk.corpus.seeds import is_secret
from scenetalk.corpus.versions import STAGE_VERSIONS, is_current, release_of


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def contents(corpus: Corpus) -> str:
    manifest = corpus.manifest
    views = [view for views in manifest.views.values() for view in views]
    pictures = sum(corpus.picture(view) is not None for view in views)
    twins = sum(scene.dialogs for scene in manifest.scenes if scene.twin_of)
    and_twins = f", {counted(twins, 'twin')}" if manifest.settings.twins else ""
    return (
        f"{counted(manifest.settings.dialogs, 'dialog')}{and_twins}, {counted(manifest.settings.scenes, 'scene')}, "
        f"{counted(len(views), 'view')} and {counted(pictures, 'picture')}"
    )


def summary(corpus: Corpus) -> Iterator[str]:
    yield f"Wrote {contents(corpus)} to {corpus.path}."
    for domain in corpus.manifest.settings.domains:
        dialogs = Counter[str]()
        for scene in corpus.manifest.original_scenes:
            dialogs[scene.split] += scene.dialogs if scene.domain == domain else 0
        yield f"  {domain} dialogs: " + ", ".join(f"{split} {dialogs[split]:,}" for split in corpus.splits)
    used = {scene.split for scene in corpus.manifest.scenes if scene.dialogs}
    if empty := [split for split in corpus.splits if split not in used]:
        yield f"Empty splits: {', '.join(empty)}. Each needs a scene and a dialog of its own."
    if is_secret(corpus.manifest.seed):
        yield "Its secret seed is in its manifest. Keep the folder to yourself, and share `export --publish`."
    settings = corpus.manifest.settings
    twins = sum(scene.dialogs for scene in corpus.manifest.scenes if scene.twin_of)
    if twins < 0.9 * settings.twins * settings.dialogs - 1:
        yield f"Only {twins / settings.dialogs:.0%} of the dialogs have a request whose answer a small edit can change."
    versions = corpus.manifest.versions
    for stage in STAGE_VERSIONS:
        if corpus.manifest.digests.get(stage) and not is_current(versions, stage):
            yield f"Its {stage} stay as {release_of(versions, stage)} made them. A new folder gets other ones."
