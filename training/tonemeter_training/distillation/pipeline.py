"""From open data to the bundles of `general` and `precise`.

Each slow step keeps its result, or its progress, in a work folder, under a name that changes with
the settings that it depends on.
"""

import dataclasses
import hashlib
from collections import Counter
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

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
from tonemeter_training.distillation.data.templates import Templates
from tonemeter_training.distillation.data.words import Words, choose_words
from tonemeter_training.distillation.data.written import Writer, read_lexicon
from tonemeter_training.distillation.export import join
from tonemeter_training.distillation.recipe import DistillationRecipe, Joining
from tonemeter_training.distillation.students.ngrams import Ngrams, fit_ngrams
from tonemeter_training.distillation.students.recurrence import Recurrence, fit_recurrence
from tonemeter_training.distillation.students.transformer import Transformer, fit_transformer
from tonemeter_training.distillation.teacher import Teacher, fine_tuned
from tonemeter_training.evaluation.assessment import evaluate
from tonemeter_training.evaluation.identity_check import identity_check
from tonemeter_training.features.vocabulary import fingerprints, read_lines, read_words

_LIBRARIES = "tonemeter", "torch", "transformers", "scikit-learn", "numpy", "numba"
_SHARD = 5000  # texts that are rated between two saves
_HELD_OUT_EVERY = 50  # one rated text in so many is kept from the students


class Distillation:
    """`folders` are where the recipe's files are looked for."""

    def __init__(self, recipe: DistillationRecipe, folders: list[Path], work: Path) -> None:
        self.recipe, self._work = recipe, work
        self._folders = dict.fromkeys(map(Path.resolve, folders))
        work.mkdir(parents=True, exist_ok=True)

    def _kept(self, name: str, *settings: object) -> Path:
        """Everything follows from the teacher."""
        labelled = [(part.files, part.teacher, part.neutrality) for part in self.recipe.labelled]
        causes = msgspec.json.encode([self.recipe.teacher, labelled, *settings])
        return self._work / f"{hashlib.sha256(causes).hexdigest()[:8]}-{name}"

    def _checkpoint(self, name: str, student: Joining) -> Path:
        recipe, fitted = (
            self.recipe,
            replace(student, description="", neutral_bias=0, aspect_bias=0),
        )
        texts = recipe.labelled, recipe.rated, recipe.unrated, recipe.written, recipe.held_out
        return self._kept(name, fitted, texts, recipe.identities, recipe.general.max_words)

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
    def _templates(self) -> Templates:
        return Templates(self._files(self.recipe.written.templates))

    @cached_property
    def _lexicon(self) -> dict[str, float]:
        paths = self._files(*self.recipe.written.lexicons)
        return {entry: value for path in paths for entry, value in read_lexicon(path).items()}

    @cached_property
    def teacher(self) -> Teacher:
        chance, examples = np.random.default_rng(0), []
        for part, found in zip(self.recipe.labelled, self._labelled, strict=True):
            order = np.resize(chance.permutation(len(found)), round(part.teacher * len(found)))
            examples += [found[number] for number in order]
        return fine_tuned(self.recipe.teacher, examples, self._kept("teacher.pt"))

    @cached_property
    def rated(self) -> list[Example]:
        shards, folder = self._files(*self.recipe.rated), self._kept("rated")
        folder.mkdir(exist_ok=True)
        for path in self._files(*self.recipe.unrated):
            texts = read_examples(path)
            for start in range(0, len(texts), _SHARD):
                shards.append(folder / f"{path.name.split('.')[0]}-{start}.jsonl.xz")
                if not shards[-1].exists():
                    write_examples(self.teacher.rate(texts[start : start + _SHARD]), shards[-1])
        return [example for path in shards for example in read_examples(path)]

    @cached_property
    def data(self) -> Dataset:
        settings, writer = self.recipe.written, Writer(self._templates, self.rated)
        written = [writer.message() for _ in range(settings.messages)]
        written += [writer.letter() for _ in range(settings.letters)]
        written += writer.entries(self._lexicon)
        for source in settings.review_sources:
            written += writer.reviews(source, settings.reviews // len(settings.review_sources))
        parts = [self.rated, written, *self._labelled]
        shares = [1.0, 1.0, *(part.students for part in self.recipe.labelled)]
        examples = [example for part in parts for example in part]
        held_out = [
            text for path in self._files(*self.recipe.held_out) for text in read_lines(path)
        ]
        is_held_out = np.isin(fingerprints([e.text for e in examples]), fingerprints(held_out))
        repeats = np.repeat(shares, list(map(len, parts))) * ~is_held_out
        repeats[self._held_out] = 0
        return Dataset.of(examples, repeats)

    @property
    def _held_out(self) -> Array:
        return np.arange(0, len(self.rated), _HELD_OUT_EVERY)

    @cached_property
    def words(self) -> Words:
        identities = {
            word for path in self._files(*self.recipe.identities) for word in read_words(path)
        }
        return choose_words(
            self.data, self.recipe.general.max_words, self._embed, identities, set(self._lexicon)
        )

    def _embed(self, words: list[str]) -> Array:
        path, states = self._kept("words.npz"), {}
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
        checkpoint = self._checkpoint("recurrence.pt", settings)
        return fit_recurrence(settings, self.data, self.words, self.ngrams.logits, checkpoint)

    def bundle(self, name: str) -> Bundle:
        """`general` or `precise`."""
        settings = self.recipe.general if name == "general" else self.recipe.precise
        students: Any = (
            (self.recurrence,) if name == "general" else (self.transformer, self.recurrence)
        )
        calibrated, measured = ([self.rated[n] for n in self._held_out[half::2]] for half in (0, 1))
        bundle = join(self.words, self.ngrams, students, settings, calibrated)
        model = Model(bundle, name)
        labels = np.array(LABELS)[
            probabilities(np.array([e.rating for e in measured])).argmax(axis=1)
        ]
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
        checkpoint = self._checkpoint("transformer.pt", self.recipe.precise)
        return fit_transformer(
            self.recipe.precise, self.data, self.data.repeats, self.words, self._lexicon, checkpoint
        )
