"""`hanyeong.synthesize`: read sentences, ask a teacher, drop what fails, and write the pairs."""

import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hanyeong.corpus import Pair, cleaning
from hanyeong.documents import FORMATS
from hanyeong.errors import CorpusError, SettingsError
from hanyeong.events import Listener, Notice, Progress, ignore
from hanyeong.files import StrPath, check_output
from hanyeong.synthesis.journal import Answer, Journal, Question, open_journal
from hanyeong.synthesis.local import LocalTeacher
from hanyeong.tables.file import File
from hanyeong.tables.writing import check_suffix
from hanyeong.text.normalize import normalize
from hanyeong.text.scripts import LANGUAGE_NAMES, Language, has_both_languages, language_of
from hanyeong.text.sentences import split_sentences
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.options import DecodeOptions, Terms

if TYPE_CHECKING:
    from hanyeong.synthesis.server import ServerTeacher


@dataclass(frozen=True)
class SynthesisResult:
    pairs: int
    dropped: Mapping[str, int]  # sentences, by reason


def synthesize(
    teacher: StrPath,
    text: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    teacher_model: str | None = None,
    glossary: Terms | None = None,
    style: str | None = None,
    encoding: str | None = None,
    progress: Listener = ignore,
) -> SynthesisResult:
    """Make the corpus `output` from files of text in one language. A second call resumes.

    `teacher` is a model, or the URL of an OpenAI-compatible server that has `teacher_model`.
    """
    paths = [Path(text)] if isinstance(text, str | os.PathLike) else [Path(each) for each in text]
    output = Path(output)
    glossaries = glossary if isinstance(glossary, list | tuple) else [glossary]
    check_output(output, [*paths, teacher, *glossaries])
    check_suffix(output, Pair._fields)
    dropped = Counter[str]()
    language, sentences = _read(paths, encoding, dropped, progress)
    direction = "ko-en" if language == "ko" else "en-ko"
    if style and language == "ko":
        raise SettingsError("A style is a Korean speech level, and this text becomes English.")
    if isinstance(glossary, Mapping):
        glossary = Glossary(glossary, language)
    elif glossary is not None and not isinstance(glossary, Glossary):
        glossary = Glossary.read(glossary, direction, encoding, progress)
    questions = [_question(sentence, glossary) for sentence in sentences]
    options = DecodeOptions(glossary=glossary, style=style)
    opened = _open_teacher(teacher, teacher_model, language, options, progress)

    with open_journal(output, {**opened.job, "direction": direction, "style": style}) as journal:
        journal.check_output(questions)
        _ask(opened, questions, language, journal, progress)
        pairs = []
        for question in questions:
            answer = journal.answers[question]
            if answer.fault:
                dropped[answer.fault] += 1
            else:
                pairs.append(_pair(question, answer, language))
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in dropped.most_common())
        if not pairs:
            raise CorpusError(f"No pair was kept ({reasons}). The answers are in {journal.path}.")
        journal.check_output(questions)  # again, since hours may have passed
        journal.write_output(pairs)
    progress(Notice("written", f"Wrote {len(pairs):,} pairs to {output}."))
    if dropped:
        progress(Notice("dropped", f"Dropped {dropped.total():,}: {reasons}.", fields=dropped))
    return SynthesisResult(len(pairs), dict(dropped))


def _read(
    paths: list[Path], encoding: str | None, dropped: Counter[str], progress: Listener
) -> tuple[Language, list[str]]:
    """The language of the files, and the distinct sentences that are worth asking about."""
    counts, languages = Counter[str](), dict[Language, Path]()
    for path in paths:
        sentences = _sentences(path, encoding, progress)
        found = Counter(filter(None, map(language_of, sentences)))
        if not found:
            raise CorpusError(f"{path} has no Korean or English text.")
        languages[max(found, key=found.__getitem__)] = path
        counts.update(sentences)
    if len(languages) != 1:
        listed = "".join(f" {p} is {LANGUAGE_NAMES[code]}." for code, p in languages.items())
        raise CorpusError(f"Give text in one language.{listed}")
    [language], kept = languages, []
    for sentence, count in counts.items():
        if language_of(sentence) != language:
            dropped["wrong-language"] += count
        elif len(sentence) > cleaning.MAX_LENGTH:
            dropped["too-long"] += count
        else:
            kept.append(sentence)
            if count > 1:
                dropped["duplicate"] += count - 1
    return language, kept


def _sentences(path: Path, encoding: str | None, progress: Listener) -> list[str]:
    if not path.is_file():
        raise CorpusError(f"There is no file {path}. TEXT names files of plain text.")
    if any(path.suffix.lower() in FORMATS[name].suffixes for name in FORMATS if name != "text"):
        raise CorpusError(f"{path} is not plain text. Save its text as a .txt file.")
    file = File.on_disk(path, str(path), encoding, progress)
    lines = [line for line in file.lines() if not line.isspace()]
    if 2 * sum("\t" in line and has_both_languages(line.split("\t")) for line in lines) > len(
        lines
    ):
        raise CorpusError(f"{path} already holds pairs. Give text in one language.")
    return [each for line in lines for each in split_sentences(normalize(line))[::2] if each]


def _question(sentence: str, glossary: Glossary | None) -> Question:
    found = glossary.find(sentence) if glossary else []
    return Question(sentence, tuple((sentence[start:end], term) for start, end, term in found))


def _pair(question: Question, answer: Answer, language: Language) -> Pair:
    source, target = question.sentence, normalize(answer.text)
    return Pair(source, target) if language == "ko" else Pair(target, source)


def _open_teacher(
    name: StrPath, model: str | None, language: Language, options: DecodeOptions, progress: Listener
) -> "LocalTeacher | ServerTeacher":
    if isinstance(name, str) and name.lower().startswith(("http://", "https://")):
        from hanyeong.synthesis.server import ServerTeacher  # late, since HTTP is slow to import

        return ServerTeacher(name, model, language, options.style, progress)
    if model is not None:
        raise SettingsError("--teacher-model is for a server, whose URL starts with http(s)://.")
    return LocalTeacher(name, language, options, progress)


def _ask(
    teacher: "LocalTeacher | ServerTeacher",
    questions: list[Question],
    language: Language,
    journal: Journal,
    progress: Listener,
) -> None:
    waiting = [question for question in questions if question not in journal.answers]
    total, left, failed, start = len(questions), len(waiting), 0, time.monotonic()
    if left < total:
        progress(
            Notice("resumed", f"{total - left:,} of {total:,} sentences are already answered.")
        )
    progress(Progress("Translating", total - left, total))
    for answers in teacher.answer(waiting):
        for question, answer in answers.items():  # what `train` would drop is dropped here
            if not answer.fault and (reason := cleaning.fault(*_pair(question, answer, language))):
                answers[question] = answer._replace(fault=reason.replace(" ", "-"))
        journal.add(answers)
        left -= len(answers)
        failed += sum(answer.fault is not None for answer in answers.values())
        seconds = (time.monotonic() - start) * left / (len(waiting) - left)
        progress(Progress("Translating", total - left, total, f"{failed:,} dropped", seconds))
