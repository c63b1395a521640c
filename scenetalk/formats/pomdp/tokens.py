"""A .pomdp file as a stream of words, in which a line break is only a space."""

import re
from pathlib import Path

from ontology.records import InputError, reading
from simulator.planning import Expired, never

MAX_BYTES = 50_000_000
MAX_NUMBER = 1e100  # leaves room to add rewards up
NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
INDEX = re.compile(r"[0-9]{1,18}")
END = ""


class Tokens:
    """`word` is the next word, which stands on line `line`."""

    def __init__(self, path: Path, expired: Expired = never) -> None:
        with reading(path), path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB; shorten it with wildcards")
        if b"\0" in data:
            raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
        self.path, self._expired = path, expired
        self._words = (
            (number, word)
            for number, line in enumerate(data.splitlines(), 1)
            # Comments are cut off undecoded, since old files have them in any encoding.
            for word in line.partition(b"#")[0].decode("utf-8-sig", errors="replace").replace(":", " : ").split()
        )
        self.line, self.word = next(self._words, (1, END))

    def keep_time(self) -> None:
        if self._expired():
            raise InputError(f"{self.path}: the time ran out while it was being read; give more --seconds")

    def take(self) -> str:
        word = self.word
        self.line, self.word = next(self._words, (self.line, END))
        return word

    def skip(self, word: str) -> bool:
        found = self.word == word
        if found:
            self.take()
        return found

    def colon(self, after: str) -> None:
        if not self.skip(":"):
            raise self.unexpected(f'":" after {after}')

    def numbers(self, count: int, what: str, *, probabilities: bool = False) -> list[float]:
        """Exactly `count` numbers, for `what`."""
        first_line = self.line
        numbers: list[float] = []
        while NUMBER.fullmatch(self.word):
            number = float(self.word)
            if len(numbers) == count:
                raise self.error(f"too many numbers for {what}, which takes {count:,} from line {first_line} on")
            if probabilities and not 0 <= number <= 1 + 1e-5:
                raise self.unexpected("a probability from 0 to 1")
            if abs(number) > MAX_NUMBER:
                raise self.unexpected(f"a number no larger than {MAX_NUMBER:g}")
            numbers.append(number)
            if not len(numbers) % 10_000:
                self.keep_time()
            self.take()
        if len(numbers) < count:
            place = f"number {len(numbers) + 1:,} of {count:,}" if count > 1 else "a number"
            raise self.unexpected(f"{place} for {what}")
        return numbers

    def unexpected(self, expected: str) -> InputError:
        found = "the end of the file" if self.word == END else repr(self.word[:40])
        return self.error(f"expected {expected}, but found {found}")

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}, line {line or self.line}: {message}")
