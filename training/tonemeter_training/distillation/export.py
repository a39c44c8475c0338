"""From fitted students to a bundle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor, arange, nn

from tonemeter.arrays import Array
from tonemeter.bundle import Bundle, Card, networks
from tonemeter.model import Model
from tonemeter.prediction import LABELS
from tonemeter_training.distillation.data.examples import Example, probabilities
from tonemeter_training.distillation.data.words import Words
from tonemeter_training.distillation.recipe import EnsembleSettings
from tonemeter_training.distillation.students.ngrams import Ngrams
from tonemeter_training.distillation.students.recurrence import Recurrence
from tonemeter_training.distillation.students.transformer import Transformer
from tonemeter_training.ensemble import learners
from tonemeter_training.ensemble.compiler import Compiler

_LARGEST_WEIGHT = 63  # of int8; without VNNI, ONNX Runtime's sums of larger ones saturate


def _numbers(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy()


def _with_bias(linear: Any) -> Array:
    return np.vstack([_numbers(linear.weight).T, _numbers(linear.bias)])


def _quantised(rows: Array, largest: int) -> tuple[Array, Array]:
    """Whole numbers, and a scale for each row."""
    scales = np.abs(rows).max(axis=-1).clip(1e-6) / largest
    return np.rint(rows / scales[..., None]).astype(np.int8), scales.astype(np.float32)


def _recurrence(model: Recurrence, aspects: Array) -> tuple[networks.Recurrence, dict[str, Array]]:
    layers: list[Any] = list(model.layers)
    embeddings = _numbers(model.embeddings(arange(len(model.words))))
    arrays = {
        "embeddings": embeddings.astype(np.float16),
        "pauses": _numbers(model.pauses),
        "mix": np.stack([_with_bias(layer.mix) for layer in layers]),
        "out": np.stack([_numbers(layer.out.weight).T for layer in layers]),
        "text": _with_bias(model.text),
        "aspects": aspects.astype(np.float32),
    }
    return networks.Recurrence("recurrence", len(embeddings), len(layers)), arrays


def _transformer(
    model: Transformer, aspects: Array
) -> tuple[networks.Transformer, dict[str, Array]]:
    encoder = model.encoder
    inputs, layers, config = encoder.embeddings, encoder.encoder.layer, encoder.config
    embeddings, scales = _quantised(_numbers(inputs.word_embeddings.weight), 127)
    positions = (
        inputs.position_embeddings.weight[: networks.WINDOW + 2]
        + inputs.token_type_embeddings.weight[0]
    )
    norms = [
        inputs.LayerNorm,
        *(part.LayerNorm for n in layers for part in (n.attention.output, n.output)),
    ]
    arrays = {
        "vocabulary": np.frombuffer("\n".join(model.pieces.vocabulary).encode(), np.uint8),
        "embeddings": embeddings,
        "embeddings.scales": scales,
        "positions": _numbers(positions).astype(np.float16),
        "norms": np.array([[_numbers(norm.weight), _numbers(norm.bias)] for norm in norms]),
        "aspects": aspects.astype(np.float32),
    }
    linears: dict[str, list[list[nn.Linear]]] = {
        "qkv": [[a.query, a.key, a.value] for a in (layer.attention.self for layer in layers)],
        "attended": [[layer.attention.output.dense] for layer in layers],
        "up": [[layer.intermediate.dense] for layer in layers],
        "down": [[layer.output.dense] for layer in layers],
    }
    for name, parts in linears.items():
        tables = np.stack([np.hstack(list(map(_with_bias, part))) for part in parts])
        whole, scales = _quantised(tables[:, :-1].swapaxes(1, 2), _LARGEST_WEIGHT)
        arrays |= {
            name: whole.swapaxes(1, 2),
            f"{name}.columns": np.stack([scales, tables[:, -1]], 1),
        }
    sizes = len(layers), config.num_attention_heads, config.hidden_size, config.intermediate_size
    return networks.Transformer("transformer", len(embeddings), *sizes), arrays


def join(
    words: Words,
    ngrams: Ngrams,
    students: Sequence[Recurrence | Transformer],
    settings: EnsembleSettings,
    held_out: list[Example],
) -> Bundle:
    """The members' weighted geometric mean, calibrated on rated texts that none has learned."""
    weights, read = settings.weights, [word for word in words.known if word not in words.ignored]
    row_of = {word: row for row, word in enumerate(read, 1)}
    rows = np.array([row_of.get(word, networks.IGNORED) for word in ngrams.vocabulary.words])

    def compile_with(slope: Array, offset: Array) -> Bundle:
        compiler = Compiler(ngrams.vocabulary, ngrams.document_frequency, LABELS)
        compiler.words(rows)
        heads = {}
        for student, weight in zip(students, weights, strict=False):
            aspects = _with_bias(student.aspects) * weight / sum(weights[:-1])
            aspects[-1, -1] += settings.aspect_bias / len(students)
            network, arrays = (
                _recurrence(student, aspects)
                if isinstance(student, Recurrence)
                else _transformer(student, aspects)
            )
            heads[network.name] = compiler.network(network, arrays), _with_bias(student.labels)
        logits = compiler.read("ngrams.first", ngrams.view, ngrams.weights, ngrams.bias)
        heads["ngrams"] = logits, np.eye(4, 3)
        for name, (state, table) in heads.items():
            compiler.layer(name, [state], table[:-1], table[-1])
        tables = [
            weight * table @ slope
            for (_, table), weight in zip(heads.values(), weights, strict=True)
        ]
        joined = np.vstack([table[:-1] for table in tables])
        bias = sum(table[-1] for table in tables)
        compiler.layer("joined", [state for state, _ in heads.values()], joined, bias + offset)
        return compiler.bundle(list(heads), Card("distilled"))

    uncalibrated = Model(compile_with(np.eye(3), np.zeros(3)), "mean")
    mean = uncalibrated.predict_proba([example.text for example in held_out])
    logits, centring = np.log(mean.clip(1e-6)), np.eye(3) - 1 / 3
    wanted = probabilities(np.array([example.rating for example in held_out]))
    calibration = learners.multinomial(100.0).fit(
        (logits @ centring).repeat(3, 0), LABELS * len(logits), wanted.ravel()
    )
    slope, offset = learners.first_layer(calibration)
    return compile_with(centring @ slope, offset + settings.neutral_bias * np.eye(3)[1])
