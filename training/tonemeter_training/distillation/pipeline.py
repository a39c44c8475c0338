"""From open data to the bundles of `general` and `precise`.

Each slow step keeps its result, or its progress, in a work folder, under a name that changes with
the settings and the files that it depends on.
"""

import dataclasses
import hashlib
from collections import Counter
from functools import cached_property
from importlib.metadata import version
from itertools import compress
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import astuple, replace

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle, Card, Source
from tonemeter.disk import replacing
from tonemeter.errors import DataError
from tonemeter.model import Model
from tonemeter.prediction import LABELS
from tonemeter_training.distillation.data.dataset import Dataset
from tonemeter_training.distillation.data.examples import (
    Example,
    probabilities,
    read_examples,
    write_examples,
)
from tonemeter_training.distillation.data.synthetic import SECTIONS, Generator, read_lexicon
from tonemeter_training.distillation.data.templates import Templates
from tonemeter_training.distillation.data.words import Words, choose_words
from tonemeter_training.distillation.export import join
from tonemeter_training.distillation.recipe import DistillationRecipe, EnsembleSettings
from tonemeter_training.distillation.students.ngrams import Ngrams, fit_ngrams
from tonemeter_training.distillation.students.recurrence import Recurrence, fit_recurrence
from tonemeter_training.distillation.students.transformer import Transformer, fit_transformer
from tonemeter_training.distillation.teacher import Teacher, fine_tuned
from tonemeter_training.evaluation.assessment import evaluate
from tonemeter_training.evaluation.identity_check import identity_check
from tonemeter_training.features.vocabulary import fingerprints
from tonemeter_training.features.word_lists import read_lines, read_words

_LIBRARIES = "tonemeter", "torch", "transformers", "scikit-learn", "numpy", "numba"
_SHARD = 5000  # texts that are rated between two saves
_HELD_OUT_EVERY = 50  # one rated text in so many is kept from the students


class Distillation:
    """`folders` are where the recipe's files are looked for."""

    def __init__(self, recipe: DistillationRecipe, folders: list[Path], work: Path) -> None:
        self.recipe, self._work = recipe, work
        self._folders = dict.fromkeys(map(Path.resolve, folders))
        self._templates = Templates(self._files(recipe.written.templates), SECTIONS)
        (work / "rated").mkdir(parents=True, exist_ok=True)

    def _kept(self, name: str, *causes: object) -> Path:
        """Everything follows from the teacher."""
        digest = hashlib.sha256(msgspec.json.encode([self._teacher_causes, *causes])).hexdigest()
        return self._work / f"{name}-{digest[:12]}"

    @cached_property
    def _teacher_causes(self) -> object:
        parts = [(self._digests(p.files), p.teacher, p.neutrality) for p in self.recipe.labelled]
        return self.recipe.teacher, parts

    def _checkpoint(self, name: str, student: EnsembleSettings) -> Path:
        """How a student is joined to the others does not change what it learns."""
        recipe, written = self.recipe, self.recipe.written
        settings = replace(student, description="", neutral_bias=0, aspect_bias=0)
        lists = *recipe.held_out, *recipe.identities, *written.lexicons, written.templates
        files = self._digests(*recipe.rated, *recipe.unrated, *lists)
        return self._kept(name, settings, recipe.labelled, written, recipe.general.max_words, files)

    def _digests(self, *patterns: str) -> list[bytes]:
        return [hashlib.sha256(path.read_bytes()).digest() for path in self._files(*patterns)]

    def _files(self, *patterns: str) -> list[Path]:
        files = []
        for pattern in patterns:
            if not (found := [p for folder in self._folders for p in sorted(folder.glob(pattern))]):
                raise DataError(f"No file is {pattern}, in the data's folder or beside the recipe.")
            files += found
        return files

    @cached_property
    def _labelled(self) -> list[list[Example]]:
        return [
            [e for path in self._files(part.files) for e in read_examples(path, part.neutrality)]
            for part in self.recipe.labelled
        ]

    @cached_property
    def _lexicon(self) -> dict[str, float]:
        paths = self._files(*self.recipe.written.lexicons)
        return {entry: value for path in paths for entry, value in read_lexicon(path).items()}

    @cached_property
    def teacher(self) -> Teacher:
        rng, examples = np.random.default_rng(0), []
        for part, found in zip(self.recipe.labelled, self._labelled, strict=True):
            order = np.resize(rng.permutation(len(found)), round(part.teacher * len(found)))
            examples += [found[number] for number in order]
        return fine_tuned(self.recipe.teacher, examples, self._kept("teacher"))

    @cached_property
    def rated(self) -> list[Example]:
        shards = self._files(*self.recipe.rated)
        for examples in map(read_examples, self._files(*self.recipe.unrated)):
            for start in range(0, len(examples), _SHARD):
                shard = examples[start : start + _SHARD]
                shards.append(self._kept("rated/texts", shard).with_suffix(".jsonl.xz"))
                if not shards[-1].exists():
                    write_examples(self.teacher.rate(shard), shards[-1])
        return [example for path in shards for example in read_examples(path)]

    @cached_property
    def data(self) -> Dataset:
        settings, rated = self.recipe.written, self.rated
        generator = Generator(self._templates, list(compress(rated, self._may_be_learned(rated))))
        written = [generator.message() for _ in range(settings.messages)]
        written += [generator.letter() for _ in range(settings.letters)]
        written += generator.entries(self._lexicon)
        for source in settings.review_sources:
            written += generator.reviews(source, settings.reviews // len(settings.review_sources))
        parts = [self.rated, written, *self._labelled]
        shares = [1.0, 1.0, *(part.students for part in self.recipe.labelled)]
        examples = [example for part in parts for example in part]
        repeats = np.repeat(shares, list(map(len, parts))) * self._may_be_learned(examples)
        return Dataset.of(examples, repeats)

    @property
    def _held_out(self) -> list[Example]:
        return self.rated[::_HELD_OUT_EVERY]

    @cached_property
    def _held_out_fingerprints(self) -> Array:
        texts = [text for path in self._files(*self.recipe.held_out) for text in read_lines(path)]
        return fingerprints(texts + [example.text for example in self._held_out])

    def _may_be_learned(self, examples: list[Example]) -> Array:
        """All but those that read like a text that is held out."""
        texts = [example.text for example in examples]
        return ~np.isin(fingerprints(texts), self._held_out_fingerprints)

    @cached_property
    def words(self) -> Words:
        identities = {
            word for path in self._files(*self.recipe.identities) for word in read_words(path)
        }
        return choose_words(
            self.data, self.recipe.general.max_words, self._embed, identities, set(self._lexicon)
        )

    def _embed(self, words: list[str]) -> Array:
        path, states = self._kept("words").with_suffix(".npz"), {}
        if path.exists():
            with np.load(path) as stored:
                states = dict(zip(stored["words"].tolist(), stored["states"], strict=True))
        if new := [word for word in words if word not in states]:
            states |= zip(new, self.teacher.embed(new), strict=True)
            with replacing(path) as draft:
                np.savez(draft, words=list(states), states=list(states.values()))
        return np.array([states[word] for word in words])

    @cached_property
    def ngrams(self) -> Ngrams:
        return fit_ngrams(self.recipe.general, self.data, self.words)

    @cached_property
    def recurrence(self) -> Recurrence:
        settings = self.recipe.general
        checkpoint = self._checkpoint("recurrence", settings)
        return fit_recurrence(settings, self.data, self.words, self.ngrams.logits, checkpoint)

    def bundle(self, name: str) -> Bundle:
        """`general` or `precise`."""
        settings = self.recipe.general if name == "general" else self.recipe.precise
        students: list[Recurrence | Transformer] = [self.recurrence]
        if name == "precise":
            students.insert(0, self.transformer)
        calibrated, measured = self._held_out[::2], self._held_out[1::2]
        bundle = join(self.words, self.ngrams, students, settings, calibrated)
        model, ratings = Model(bundle, name), np.array([example.rating for example in measured])
        labels = np.array(LABELS)[probabilities(ratings).argmax(axis=1)]
        agreement = evaluate(model, [example.text for example in measured], labels)
        rows = Counter(example.source.removeprefix("absa_") for example in self.data.examples)
        card = Card(
            method="distilled",
            description=settings.description,
            recipe=msgspec.to_builtins(replace(self.recipe, sources={})),
            sources=[
                Source(source, rows[source], *astuple(c))
                for source, c in self.recipe.sources.items()
            ],
            metrics=agreement.scores.brief(),
            member_metrics=agreement.member_metrics(),
            checks=identity_check(model),
            libraries={library: version(library) for library in _LIBRARIES},
        )
        return dataclasses.replace(bundle, card=card)

    @cached_property
    def transformer(self) -> Transformer:
        settings = self.recipe.precise
        checkpoint = self._checkpoint("transformer", replace(settings, weights=(1, 0, 0)))
        return fit_transformer(settings, self.data, self.words, self._lexicon, checkpoint)
