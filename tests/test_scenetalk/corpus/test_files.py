import pytest

from ontology.records import InputError
from scenetalk.corpus.files import atomic_open, atomic_write, claim_folder


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "deep" / "file"
    atomic_write(path, b"old")
    with pytest.raises(KeyboardInterrupt), atomic_open(path) as file:
        file.write(b"half of the n")
        file.flush()
        assert path.read_bytes() == b"old"
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


def test_a_written_file_has_ordinary_permissions(tmp_path):
    atomic_write(tmp_path / "ours", b"")
    (tmp_path / "plain").write_bytes(b"")
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_folder_can_be_claimed_again_only_as_the_same_kind(tmp_path):
    claim_folder(tmp_path / "out", "export")
    (tmp_path / "out" / "result").write_text("kept")
    claim_folder(tmp_path / "out", "export")
    with pytest.raises(InputError, match='"export", not "corpus"'):
        claim_folder(tmp_path / "out", "corpus")
    assert (tmp_path / "out" / "result").read_text() == "kept"


def test_somebody_elses_folder_or_file_is_refused_untouched(tmp_path):
    thesis = tmp_path / "thesis.tex"
    thesis.write_text("years of work")
    for path, complaint in ((tmp_path, "already holds other files"), (thesis, "is a file")):
        with pytest.raises(InputError, match=complaint):
            claim_folder(path, "corpus")
    assert list(tmp_path.iterdir()) == [thesis]
