"""`hanyeong.export`: write a model in another library's format, check it, and only then keep it."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from hanyeong.errors import ModelError, SettingsError
from hanyeong.events import Listener, Notice, Progress, ignore
from hanyeong.files import StrPath, check_output
from hanyeong.store.atomic import atomic_folder
from hanyeong.store.exporting import FORMATS, refusals
from hanyeong.store.exporting.ctranslate2 import CTranslate2Export
from hanyeong.store.folder import CARD, ModelFolder
from hanyeong.store.opening import open_model
from hanyeong.text.scripts import LANGUAGE_NAMES

if TYPE_CHECKING:
    from hanyeong.workflows.export_check import Export

# Model-written, so that no export holds text of a corpus. The first is the README's example.
SENTENCES = {
    "ko": [
        "오늘 저녁에 같이 산책할까요?",
        "네.",
        "회의는 3월 14일 오후 2시에 시작합니다.",
        "이 함수는 size가 0이면 빈 목록을 돌려준다.",
        '그는 "곧 갈게"라고 말했지만, 결국 오지 않았어요 🙂',
    ],
    "en": [
        "Shall we take a walk this evening?",
        "Yes.",
        "The meeting starts at 2 p.m. on March 14.",
        "This function returns an empty list if size is 0.",
        'He said "I\'m coming", but he never reached the café 🙂',
    ],
}


def export(model: StrPath, output: StrPath, *, format: str, progress: Listener = ignore) -> Path:
    """Write `model` to the new or empty folder `output`, for "ctranslate2" or "transformers"."""
    if format not in FORMATS:
        raise SettingsError(f"The format must be {' or '.join(FORMATS)}, not {format!r}.")
    folder, path = open_model(model, progress=progress), Path(output)
    check_output(path, [model, folder.path])
    if settings := refusals(folder.architecture)[format]:
        raise ModelError(
            f"{model} has {' and '.join(settings)}, which no stock class of {format} expresses. "
            "Export it with --format ctranslate2, or train with --preset portable."
        )
    if not find_spec(format):
        raise SettingsError(f"An export is checked by running it, so: pip install {format}")
    sentences = SENTENCES[folder.languages[0]]
    with atomic_folder(path) as draft:
        progress(Progress("Exporting", 0, 2))
        from hanyeong.workflows.export_check import check  # late, since torch takes seconds

        written = _write(folder, draft, format)
        progress(Progress("Exporting", 1, 2, "checking"))
        difference = check(folder, written, sentences)
        (draft / CARD).write_text(_readme(folder, format, written), encoding="utf-8")
        progress(Progress("Exporting", 2, 2))
    message = (
        f"Checked against the PyTorch engine on {len(sentences)} sentences: the same token ids, "
        f"greedy output and beam scores, and log-probabilities within {difference:.1e}."
    )
    progress(Notice("export-checked", message))
    return path


def _write(folder: ModelFolder, path: Path, format: str) -> "Export":
    if format == "ctranslate2":
        return CTranslate2Export(folder, path)
    from hanyeong.store.exporting.transformers import TransformersExport

    return TransformersExport(folder, path)


def _readme(folder: ModelFolder, format: str, written: "Export") -> str:
    from importlib.metadata import version

    source, target = folder.languages
    base = folder.run.imported or folder.run.base
    name = Path(base.name).name if base else folder.run.encoder
    origin = f" It comes from `{name}`, whose licence applies." if name else ""
    if folder.licence:
        origin += f" Share it under {folder.licence}, with the credits of `{folder.direction}`."
    # A library's next major version may not run the example.
    packages = " ".join(
        f'"{name}<{int(version(name).partition(".")[0]) + 1}"' for name in written.packages
    )
    example = written.example.replace("SENTENCE", f'"{SENTENCES[source][0]}"')
    return (
        f"# {LANGUAGE_NAMES[source]} to {LANGUAGE_NAMES[target]} translator\n\n"
        f"Exported by hanyeong for {format}, and runs without hanyeong.{origin}\n\n"
        f"```sh\npip install {packages}\n```\n\n"
        f"```python\n{example}```\n\n"
        f"Give it one sentence at a time, of at most {folder.settings.max_length} tokens. "
        "Splitting text into sentences, protecting URLs and code, glossaries and speech levels "
        "are hanyeong's work, and are not part of the model.\n"
    )
