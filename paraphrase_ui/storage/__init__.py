"""Collected work on disk: what happened, the states that follow from it, and older formats."""

from paraphrase_ui.storage.pairing import mismatch, pair
from paraphrase_ui.storage.proofs import Proof, proof_of
from paraphrase_ui.storage.store import Paraphrase, Store, best_lines, by_line, readable_store, writable_store
