"""hanyeong evaluate"""

import json
from dataclasses import asdict

import hanyeong
from hanyeong.cli import options
from hanyeong.cli.display import Display
from hanyeong.translation.translator import BATCH_SIZE, BEAM


def evaluate(
    model: options.Model,
    corpus: options.Corpora,
    as_json: options.Json = False,
    beam: options.Beam = BEAM,
    length_penalty: options.LengthPenalty = 1.0,
    batch_size: options.BatchSize = BATCH_SIZE,
    device: options.Device = "auto",
    ko: options.Ko = None,
    en: options.En = None,
    where: options.Where = None,
    no_clean: options.NoClean = False,  # taken wherever a corpus is read; here it always holds
) -> None:
    """Score a model with BLEU and chrF. The test pairs are never cleaned."""
    with Display() as display:
        scores = hanyeong.evaluate(
            model,
            corpus,
            beam=beam,
            length_penalty=length_penalty,
            batch_size=batch_size,
            device=device,
            ko=ko,
            en=en,
            where=options.assignments("--where", where),
            progress=display,
        )
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    print(f"chrF   {scores.chrf:5.1f}  {scores.signatures['chrf']}")
    print(f"BLEU   {scores.bleu:5.1f}  {scores.signatures['bleu']}")
    print(f"pairs  {scores.pairs:5,}")
