"""From sentences to a choice for each: encode them, search, and choose among the hypotheses."""

from dataclasses import replace

from hanyeong.events import Listener, Progress
from hanyeong.store.folder import ModelFolder
from hanyeong.text.marks import MARK
from hanyeong.text.tokenizer import EOS, UNK
from hanyeong.translation.choice import Choice, choose
from hanyeong.translation.engines import Engine, search_all
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.sentences import Sentence

WIDER_BEAMS = (16, 64)
MAX_GROWTH, SPARE_TOKENS = 3, 12  # an output is at most so many times its source, plus so many


class Searcher:
    def __init__(self, folder: ModelFolder, engine: Engine) -> None:
        self.engine = engine
        self.source, self.target = folder.tokenizers()
        self._direction = folder.direction
        self._max_length = folder.settings.max_length
        self._length_penalty = folder.run.length_penalty

    def search(
        self, sentences: list[Sentence], options: DecodeOptions, progress: Listener
    ) -> dict[Sentence, Choice]:
        chosen = self._search(sentences, options, "Translating", progress)
        # Further down a wider beam there is usually a hypothesis with whole characters, and one
        # that does as asked if the model knows slots or tags.
        for beam in WIDER_BEAMS:
            if 1 < options.beam < beam:
                size = max(options.batch_size * options.beam // beam, 1)
                wider = replace(options, beam=beam, batch_size=size)
                failed = [
                    s
                    for s, c in chosen.items()
                    if c.is_broken or (MARK.search(s.model_input) and not c.as_asked)
                ]
                found = self._search(failed, wider, f"Trying a beam of {beam}", progress)
                chosen |= {s: choice for s, choice in found.items() if choice.is_better(chosen[s])}
        return chosen

    def _search(
        self, sentences: list[Sentence], options: DecodeOptions, task: str, progress: Listener
    ) -> dict[Sentence, Choice]:
        if not sentences:
            return {}
        # Sentences that differ only in literals look the same to the model, and share a search.
        sharing: dict[str, list[Sentence]] = {}
        for sentence in dict.fromkeys(sentences):
            sharing.setdefault(sentence.model_input, []).append(sentence)
        groups, encoded = list(sharing.values()), self.source.encode_batch(list(sharing))
        sources = [[*self.source.start, *ids, EOS] for ids in encoded]
        longest = 2 * self._max_length
        limits = [min(MAX_GROWTH * len(ids) + SPARE_TOKENS, longest) for ids in encoded]
        penalty = self._length_penalty if options.length_penalty is None else options.length_penalty
        chosen, done = {}, 0
        progress(Progress(task, done, len(groups)))
        for found in search_all(self.engine, sources, limits, options, penalty):
            for index, hypotheses in found.items():
                for sentence in groups[index]:
                    chosen[sentence] = choose(
                        sentence,
                        hypotheses,
                        self.target,
                        self._direction,
                        options,
                        UNK in encoded[index],
                    )
            done += len(found)
            progress(Progress(task, done, len(groups)))
        return chosen
