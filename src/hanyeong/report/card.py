"""The model card, README.md in a model folder. It holds no text of the corpus."""

from collections.abc import Mapping
from typing import Any

from hanyeong.budget import format_duration

LANGUAGES = {"ko-en": "Korean to English", "en-ko": "English to Korean"}


def model_card(direction: str, settings: Mapping[str, Any], run: Mapping[str, Any]) -> str:
    corpus, result = run["corpus"], run["result"]
    start = f", starting from `{run['base']['name']}`" if run["base"] else ""
    lines = [
        f"# {LANGUAGES[direction]} translator",
        "",
        f"A Transformer trained with hanyeong{start}: {result['steps']:,} steps "
        f"({result['epochs']:.1f} epochs) in {format_duration(result['seconds'])}.",
        "",
        '    hanyeong translate THIS_FOLDER "..."',
        "",
        "## Scores",
        "",
        "They hold for text like the corpus. Expect far less on any other.",
        "",
        f"- Validation, greedy search: chrF {result['valid_chrf']:.1f}",
    ]
    for label, scores in {"Test, before": run["before"], "Test": result["test"]}.items():
        if scores:
            lines.append(f"- {label}, beam search on {scores['pairs']:,} pairs:")
            for name, title in {"chrf": "chrF", "bleu": "BLEU"}.items():
                lines.append(f"  - {title} {scores[name]:.1f} (`{scores['signatures'][name]}`)")
    lines += [
        "",
        "## Data",
        "",
        f"{corpus['train']:,} pairs for training, {corpus['valid']:,} for validation "
        f"({corpus['valid_from']}) and {corpus['test']:,} for testing ({corpus['test_from']}).",
        "",
        *(
            f"- `{file['name']}`: {file['kept']:,} of {file['rows']:,} rows"
            for file in corpus["files"]
        ),
        "",
        "`data/` holds the corpus, and `report.html` quotes it. If you may not share the corpus, "
        "share the model without those two.",
        "",
        "## Settings",
        "",
        "| Setting | Value |",
        "|---|---|",
        *(f"| {key} | {value} |" for key, value in settings.items()),
    ]
    return "\n".join(lines) + "\n"
