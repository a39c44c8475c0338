"""The whole of `tonemeter distill`, with a tiny encoder of random weights."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import tonemeter
from support import ROOT, reviews, run
from tonemeter.errors import DataError

torch = pytest.importorskip("torch", reason="It needs the `distill` extra.")

from transformers import BertConfig, BertModel, BertTokenizer  # noqa: E402

from tonemeter_training.distillation import optimisation  # noqa: E402
from tonemeter_training.distillation.data.templates import Templates  # noqa: E402
from tonemeter_training.distillation.pipeline import Distillation  # noqa: E402
from tonemeter_training.distillation.recipe import read_recipe  # noqa: E402
from tonemeter_training.distillation.students.recurrence import _Scan  # noqa: E402

RECIPE = """
unrated = ["unrated.jsonl"]
identities = ["identities.txt"]
held_out = ["held_out.txt"]
labelled = [{{ files = "labelled.jsonl", teacher = 300 }}]
teacher = {{ encoder = "{0}", rate = 1e-2, batch_tokens = 600, frozen_layers = 0 }}
written = {{ templates = "templates/*.txt", messages = 600, letters = 50, reviews = 20, review_sources = ["unrated"] }}
general = {{ tokens = 400_000, max_words = 600, max_bigrams = 300, rate = 3e-2 }}
precise = {{ encoder = "{0}", tokens = 60_000, rate = 3e-3, batch_tokens = 600 }}
"""  # noqa: E501


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, (texts, labels) = tmp_path_factory.mktemp("distill"), reviews()
    words = sorted({word for text in texts for word in re.findall(r"\w+|\S", text.lower())})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, "##s", "##ed"]
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder / "encoder")
    sizes = {"num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(pieces), hidden_size=16, **sizes)).save_pretrained(
        folder / "encoder"
    )
    rows = [{"text": text, "label": label} for text, label in zip(texts, labels, strict=True)]
    (folder / "labelled.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "unrated.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts * 5))
    (folder / "held_out.txt").write_text(texts[0].upper(), "utf-8")
    shutil.copytree(ROOT / "models/recipes/templates", folder / "templates")
    shutil.copy(ROOT / "models/recipes/identities.txt", folder)
    (folder / "recipe.toml").write_text(RECIPE.format((folder / "encoder").as_posix()))
    run("distill", "recipe.toml", ".", "--work=work", "--out=out", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def resumed(folder):
    return Distillation(read_recipe(folder / "recipe.toml"), [folder], folder / "work")


def some_texts(resumed):
    """Those of one clause, in which nothing is passed over."""
    data = resumed.data
    numbers = np.flatnonzero([e.source == "unrated" for e in data.examples])[:120]
    return numbers, [data.examples[number].text for number in numbers]


def recurrence_in_pytorch(resumed):
    (numbers, texts), data = some_texts(resumed), resumed.data
    at = data.tokens_of(numbers)
    logits, _ = resumed.recurrence(
        resumed.words.rows[data.words[at]], data.pauses[at], data.lengths[numbers]
    )
    return texts, logits.softmax(1).detach().numpy()


def test_the_students_learn(folder):
    texts, labels = reviews()

    def accuracy(probabilities):
        return np.mean(np.unique(labels)[probabilities.argmax(axis=1)] == labels)

    for name in ("general", "precise"):
        results = tonemeter.load(folder / "out" / name).predict_columns(texts, per_model=True)
        assert min(map(accuracy, results.members.values())) > 0.8
        assert accuracy(results.probabilities) > 0.8


def test_a_finished_step_is_not_done_again(folder, resumed):
    before = {path: path.stat().st_mtime_ns for path in (folder / "work").rglob("*.*")}
    assert resumed.bundle("precise").labels == ("negative", "neutral", "positive")
    assert {path: path.stat().st_mtime_ns for path in (folder / "work").rglob("*.*")} == before


def test_a_changed_setting_redoes_only_the_steps_that_depend_on_it(folder, tmp_path):
    work, recipe = shutil.copytree(folder / "work", tmp_path / "work"), tmp_path / "recipe.toml"

    def new_files(settings):
        before = set(work.iterdir())
        recipe.write_text(
            (folder / "recipe.toml").read_text().replace("tokens = 400_000", settings)
        )
        Distillation(read_recipe(recipe), [folder], work).bundle("general")
        return [path.name.partition("-")[0] for path in set(work.iterdir()) - before]

    assert new_files("tokens = 400_000, neutral_bias = 0.5") == []
    assert new_files("tokens = 20_000") == ["recurrence"]


def test_a_held_out_text_is_not_learned(resumed):
    copies = [example.text == reviews()[0][0] for example in resumed.data.examples]
    assert sum(copies) > 5
    assert not resumed.data.repeats[copies].any()


def test_nor_is_a_text_that_calibrates_even_within_a_synthetic_one(resumed):
    held_out, data = {example.text for example in resumed.rated[::50]}, resumed.data
    synthetic = [e.text for e in data.examples if e.source == "templates"]
    reused = {text for text in reviews()[0] if any(text in whole for whole in synthetic)}
    assert len(reused) > 50
    assert not reused & held_out
    assert not data.repeats[[example.text in held_out for example in data.examples]].any()


@pytest.mark.parametrize(
    ("lines", "cause"),
    [("Hello\na:\nb", "must start with"), ("a:\n<b>", "section b"), ("a:\n", "section a")],
)
def test_wrong_templates_are_refused(tmp_path, lines, cause):
    (tmp_path / "t.txt").write_text(lines)
    with pytest.raises(DataError, match=cause):
        Templates([tmp_path / "t.txt"], needed=["a"])


def test_the_compiled_recurrence_agrees_with_pytorch(folder, resumed):
    texts, expected = recurrence_in_pytorch(resumed)
    served = tonemeter.load(folder / "out/general").predict_columns(texts, per_model=True)
    assert np.abs(served.members["recurrence"] - expected).max() < 0.01


def test_and_so_it_does_on_a_processor_without_extensions(folder, resumed, tmp_path):
    texts, expected = recurrence_in_pytorch(resumed)
    generic = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    printed = run(
        "predict", "--json", "--model", folder / "out/general", *texts, env=generic
    ).stdout
    served = [
        [*json.loads(line)["per_model"]["recurrence"].values()] for line in printed.splitlines()
    ]
    assert np.abs(served - expected).max() < 0.01


def test_the_served_transformer_agrees_with_pytorch(folder, resumed):
    (numbers, texts), data, model = some_texts(resumed), resumed.data, resumed.transformer
    is_name = np.array([word in resumed.words.ignored for word in data.spellings])[data.words]
    is_name |= data.capitalised & (resumed.words.rows[data.words] == 0)
    spans = (data.tokens_of(numbers[n : n + 1]) for n in range(len(numbers)))
    inputs = [
        model.pieces.encode(
            [data.spellings[word] for word in data.words[at]], data.pauses[at], is_name[at]
        )
        for at in spans
    ]
    expected = model(inputs)[0].softmax(1).detach().numpy()
    served = tonemeter.load(folder / "out/precise").predict_columns(texts, per_model=True)
    assert np.abs(served.members["transformer"] - expected).mean() < 0.01


def test_the_scan_has_the_right_gradient():
    gate, value = torch.rand(2, 7, 16, dtype=torch.float64, generator=torch.manual_seed(0))
    inputs = gate.requires_grad_(), value.requires_grad_(), np.array([0, 1, 4, 7])
    assert torch.autograd.gradcheck(_Scan.apply, inputs)


def test_interrupted_training_ends_where_it_would_have(tmp_path, monkeypatch):
    monkeypatch.setattr(optimisation, "SAVE_SECONDS", -1)

    def train(checkpoint, stop_at=None):
        torch.manual_seed(0)
        model, seen = torch.nn.Linear(2, 1), []

        def loss(batch):
            if batch == stop_at:
                raise KeyboardInterrupt
            seen.append(batch)
            return model(torch.rand(2) + batch).square().sum()

        groups = [{"params": model.parameters(), "lr": 0.1}]
        optimisation.optimise(model, groups, range(6), loss, tmp_path / checkpoint)
        return model.weight.tolist(), seen

    with pytest.raises(KeyboardInterrupt):
        train("stopped.pt", stop_at=4)
    assert train("stopped.pt") == (train("whole.pt")[0], [4, 5])


def test_serving_and_training_import_no_pytorch():
    program = "import sys, tonemeter, tonemeter_training.pipeline; tonemeter.load('precise'); print(*sys.modules)"  # noqa: E501
    assert (
        "torch" not in subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )
