"""From sentences to a choice for each: encode them, search, and choose among the hypotheses."""

from dataclasses import replace

from hanyeong.events import Listener, Progress
from hanyeong.store.folder import ModelFolder
from hanyeong.text.marks import MARK
from hanyeong.text.tokenizer import EOS, UNK
from hanyeong.translation.choice import Choice, choose
from hanyeong.translation.confidence import Estimator
from hanyeong.translation.engines import Engine, search_all
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Hypothesis
from hanyeong.translation.sentences import Sentence

WIDER_BEAM = 16
ALWAYS_AFFORDED = 1000  # bytes of source that get the wider beam, however short the text is
MAX_GROWTH, SPARE_TOKENS = 3, 12  # an output is at most so many times its source, plus so many


class Searcher:
    def __init__(self, folder: ModelFolder, engine: Engine) -> None:
        self.engine = engine
        self.source, self.target = folder.tokenizers()
        self._direction = folder.direction
        self._max_length = folder.settings.max_length
        self._length_penalty = folder.run.length_penalty
        self._estimator = Estimator(folder)

    def search(
        self, sentences: list[Sentence], options: DecodeOptions, progress: Listener
    ) -> dict[Sentence, Choice]:
        chosen = self._search(sentences, options, "Translating", progress)
        if 1 < options.beam < WIDER_BEAM:
            size = max(options.batch_size * options.beam // WIDER_BEAM, 1)
            wider = replace(options, beam=WIDER_BEAM, batch_size=size)
            failed = _worth_retrying(chosen, options.beam)
            found = self._search(failed, wider, f"Trying a beam of {WIDER_BEAM}", progress)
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
                    ids = encoded[index]
                    chosen[sentence] = self._choose(sentence, ids, hypotheses, options, penalty)
            done += len(found)
            progress(Progress(task, done, len(groups)))
        return chosen

    def _choose(
        self,
        sentence: Sentence,
        ids: list[int],
        hypotheses: list[Hypothesis],
        options: DecodeOptions,
        penalty: float,
    ) -> Choice:
        choice = choose(sentence, hypotheses, self.target, self._direction, options, UNK in ids)
        warnings = choice.ranked[0].warnings
        features = self._estimator.features(
            sentence.template, ids, choice.hypothesis, penalty, warnings
        )
        return choice._replace(features=features, confidence=self._estimator.confidence(features))


def _worth_retrying(chosen: dict[Sentence, Choice], beam: int) -> list[Sentence]:
    """Further down a wider beam there is often a hypothesis with whole characters, and one that
    does as asked if the model knows slots or tags.

    That search may cost as much as the first did. The shortest sentences get it first, since they
    are cheap and the likeliest to gain.
    """
    sizes = {sentence.model_input: len(sentence.model_input.encode()) for sentence in chosen}
    left = max(sum(sizes.values()) * beam // WIDER_BEAM, ALWAYS_AFFORDED)
    failed = [
        sentence
        for sentence, choice in chosen.items()
        if choice.is_broken or (MARK.search(sentence.model_input) and not choice.as_asked)
    ]
    afforded = set()
    for text in sorted(dict.fromkeys(s.model_input for s in failed), key=sizes.__getitem__):
        if (left := left - sizes[text]) >= 0:
            afforded.add(text)
    return [sentence for sentence in failed if sentence.model_input in afforded]
