"""An explanation as one HTML page that needs nothing else, not even a Korean font."""

import base64

from hanyeong.report.explanation import Explanation
from hanyeong.report.fonts import web_font
from hanyeong.report.masks import four_masks
from hanyeong.report.pages import render


def page(explanation: Explanation) -> bytes:
    source, target = explanation.source_pieces, explanation.target_pieces
    attention = {
        "cross": {"queries": target, "keys": source, "weights": explanation.cross},
        "encoder": {"queries": source, "keys": source, "weights": explanation.encoder},
        "decoder": {
            "queries": target,
            "keys": explanation.decoder_pieces,
            "weights": explanation.decoder,
        },
    }
    others = (other.text for other in explanation.alternatives)
    shown = "".join([explanation.source, explanation.text, *source, *target, *others])
    return render(
        "explanation.html",
        it=explanation,
        attention=attention,
        masks=four_masks(explanation),
        font=base64.b64encode(web_font(shown)).decode(),
    )
