"""Where the tests' inputs lie, comparing corpus folders, and watching a run that writes one."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from scenetalk.corpus.files import file_hash
from scenetalk.corpus.manifest import GENERATED_FOLDERS, digests

ROOT = Path(__file__).parents[1]
PIPELINE = ROOT / "pipeline.py"
KIOSK = ROOT / "tests/kiosk"
RELEASED = ROOT / "tests/released"
PATIENCE_SECONDS = 240
TINY = {"domains": [str(KIOSK)], "scenes": 1, "dialogs": 6, "images": False}
TINY["scene"] = {"cameras": 2, "width": 320, "height": 180}


def edit_json(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def hashes(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): file_hash(path) for path in files}


def start(*arguments, hash_seed=0, **options):
    """The command in a process group of its own, as a shell would start it."""
    return subprocess.Popen(
        [sys.executable, PIPELINE, *map(str, arguments)],
        env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    )


def finish(process):
    """Its output. This returns only once all of its workers have closed the pipe too."""
    return process.communicate(timeout=PATIENCE_SECONDS)[0]


def count_records(folder):
    # Not Path.glob, which fails when a temporary folder vanishes under it.
    return sum(name.endswith((".json", ".jsonl")) for _, _, names in os.walk(folder) for name in names)


def wait_for_a_new_record(process, folder):
    before, deadline = count_records(folder), time.monotonic() + PATIENCE_SECONDS
    while count_records(folder) == before:
        assert process.poll() is None, finish(process)
        assert time.monotonic() < deadline, f"nothing was written to {folder}"
        time.sleep(0.01)


def mend_hashes(folder):
    """Makes the manifest vouch for whatever the generated folders hold."""
    files = {name: found for name, found in hashes(folder).items() if name.partition("/")[0] in GENERATED_FOLDERS}
    edit_json(folder / "manifest.json", lambda manifest: manifest.update(files=files, digests=digests(files)))
