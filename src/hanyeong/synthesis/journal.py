"""Every answer of a teacher, kept in a file beside the output so that none is asked for twice.

The file is JSON Lines: first the job's settings, then the answers, and a hash of each output.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from hanyeong.corpus import Pair
from hanyeong.errors import CorpusError, SettingsError
from hanyeong.files import remove, temporary, user_output, write_file
from hanyeong.tables.writing import writing

Job = Mapping[str, str | None]  # the settings that all answers in one journal share


class Question(NamedTuple):
    sentence: str
    terms: tuple[tuple[str, str], ...] = ()  # the glossary's terms in it, with their translations


class Answer(NamedTuple):
    text: str
    fault: str | None  # why it is dropped


class Journal:
    def __init__(self, output: Path, job: Job) -> None:
        self.output, self.path = output, output.with_name(f"{output.name}.journal")
        self.answers: dict[Question, Answer] = {}
        self._job, self._hashes = job, set[str]()
        if self.path.exists():
            self._read()

    def add(self, answers: Mapping[Question, Answer]) -> None:
        self._append(question._asdict() | answer._asdict() for question, answer in answers.items())
        self.answers |= answers

    def check_output(self, questions: Iterable[Question]) -> None:
        """Refuse to replace a file that this job did not write, or pairs that it would lose."""
        if not self.output.exists():
            return
        if not self.output.is_file() or file_hash(self.output) not in self._hashes:
            problem = "exists, and this job did not write it as it is now"
        elif self.answers.keys() - questions:
            problem = "was made from other text, or with another glossary"
        else:
            return
        raise SettingsError(f"{self.output} {problem}. Move it away, or choose another -o.")

    def write_output(self, pairs: Iterable[Pair]) -> None:
        """The hash is recorded first, so that the output is known as ours even after a kill."""
        with temporary(self.output) as scratch:
            draft = scratch / self.output.name
            with writing(draft, Pair._fields) as write:
                for pair in pairs:
                    write(pair)
            self._append([{"output": file_hash(draft)}])
            with draft.open("rb") as source, user_output(self.output) as target:
                shutil.copyfileobj(source, target)

    def _read(self) -> None:
        remedy = "Move it away, or choose another -o."
        with self.path.open("rb") as file:
            try:
                job = dict(json.loads(file.readline())["synthesize"])
            except (ValueError, KeyError, TypeError):
                raise SettingsError(f"{self.path} is not hanyeong's journal. {remedy}") from None
            if changed := " and ".join(key for key in self._job if job.get(key) != self._job[key]):
                raise SettingsError(f"{self.path} was begun with another {changed}. {remedy}")
            for line in file:
                with suppress(ValueError, KeyError, TypeError):  # blank, or cut off by a kill
                    entry = json.loads(line)
                    if "output" in entry:
                        self._hashes.add(entry["output"])
                    else:
                        question = Question(entry["sentence"], tuple(map(tuple, entry["terms"])))
                        self.answers[question] = Answer(entry["text"], entry["fault"])

    def _append(self, entries: Iterable[object]) -> None:
        if not self.path.exists():
            write_file(self.path, json.dumps({"synthesize": self._job}))
        with self.path.open("a", encoding="utf-8") as file:
            # An entry begins its own line, so it never joins one that was cut off.
            file.writelines("\n" + json.dumps(entry, ensure_ascii=False) for entry in entries)
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def open_journal(output: Path, job: Job) -> Iterator[Journal]:
    """The journal of `output`, locked for this run."""
    from filelock import FileLock, Timeout

    lock = output.with_name(f".{output.name}.lock")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock, timeout=0):
            try:
                yield Journal(output, job)
            finally:
                remove(lock)
    except Timeout:
        raise CorpusError(f"Another run is writing {output}. Choose another -o.") from None
    except OSError as error:
        raise CorpusError(f"Cannot write {output} or its journal: {error.strerror}.") from error


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
