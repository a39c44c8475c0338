import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tonemeter
from support import FIXTURES
from tonemeter.bundle import read_bundle, write_bundle
from tonemeter.errors import BundleError

FORMAT_2 = FIXTURES.with_name("format-2")
EXPECTED = {
    folder / name: expected
    for folder in (FIXTURES, FORMAT_2)
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items()
}


@pytest.mark.parametrize("name", EXPECTED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_each_format_gives_the_answers_that_it_always_gave(name):
    model = tonemeter.load(name)
    assert model.version == EXPECTED[name]["version"]
    for text, expected in EXPECTED[name]["answers"].items():
        answer = model.predict(text)
        shares = [answer.probabilities, *answer.per_model.values()]
        assert [p for member in shares for p in member.values()] == pytest.approx(
            expected, abs=0.01 if model.is_slow else 1e-5
        )


def edit(path, old, new):
    path.write_bytes(path.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda manifest, arrays: arrays.write_bytes(arrays.read_bytes()[:-9]), "truncated"),
        (lambda manifest, arrays: arrays.unlink(), "safetensors: No such file"),
        (lambda manifest, arrays: manifest.unlink(), "manifest.json: No such file"),
        (lambda manifest, arrays: manifest.write_text("{"), "manifest.json is damaged"),
        (lambda manifest, arrays: edit(manifest, b'"format": 1', b'"format": 3'), "newer.*upgrade"),
        (lambda manifest, arrays: edit(manifest, b'"l2"', b'"l1"'), "does not match its version"),
        (lambda manifest, arrays: edit(manifest, b'"arrays-', b'"../arrays-'), "damaged"),
    ],
)
def test_a_harmed_bundle_is_refused_with_the_cause(bundle, harm, cause):
    harm(bundle / "manifest.json", next(bundle.glob("*.safetensors")))
    with pytest.raises(BundleError, match=cause):
        tonemeter.load(bundle)


@given(data=st.data())
def test_a_changed_byte_is_refused_or_changes_no_answer(tmp_path_factory, data):
    folder = shutil.copytree(FIXTURES / "lr-svm", tmp_path_factory.mktemp("harm") / "model")
    before = tonemeter.load(folder).predict("Not good")
    file = data.draw(st.sampled_from(sorted(folder.iterdir())))
    content = bytearray(file.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    file.write_bytes(content)
    try:
        after = tonemeter.load(folder).predict("Not good")
    except BundleError:
        return
    assert after == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda a: a[: len(a) // 2],
        lambda a: a.astype("i2"),
        lambda a: a * np.nan,
        lambda a: a + np.float32(3e38),
    ],
)
@pytest.mark.parametrize("folder", [FIXTURES / "fbsem", FORMAT_2 / "precise"])
def test_no_array_of_the_wrong_shape_or_content_passes(folder, spoil):
    good = read_bundle(folder)
    for name, array in good.arrays.items():
        with pytest.raises(BundleError):
            good.graph.check(good.arrays | {name: spoil(array)})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (np.flip, "order"),
        (lambda keys: np.r_[keys[0], keys[:-1]], "twice"),
        (lambda keys: keys >> 60 << 60 | np.arange(len(keys)), "not hashes"),
    ],
)
def test_keys_are_distinct_and_grouped_by_kind(spoil, cause):
    good = read_bundle(FIXTURES / "lr-svm")
    with pytest.raises(BundleError, match=cause):
        good.graph.check(good.arrays | {"keys": spoil(good.arrays["keys"])})


@pytest.mark.parametrize("row", [-2, 10**6])
def test_a_word_cannot_point_outside_the_embeddings(row):
    good = read_bundle(FORMAT_2 / "general")
    with pytest.raises(BundleError, match="row that is not there"):
        good.graph.check(good.arrays | {"words": np.full_like(good.arrays["words"], row)})


def test_a_layer_cannot_read_what_comes_after_it():
    good = read_bundle(FIXTURES / "lr-svm")
    backwards = msgspec.structs.replace(good.graph, layers=good.graph.layers[::-1])
    with pytest.raises(BundleError, match="undefined"):
        backwards.check(good.arrays)


def test_writing_replaces_the_old_bundle_and_nothing_else(bundle):
    (bundle / "notes.safetensors").write_text("mine")
    new = read_bundle(FIXTURES / "fbsem")
    write_bundle(new, bundle)
    assert read_bundle(bundle).version == new.version
    assert len(list(bundle.iterdir())) == 3
    assert (bundle / "notes.safetensors").read_text() == "mine"


def test_two_writers_leave_one_whole_bundle(bundle):
    def write(name):
        for _ in range(40):
            write_bundle(read_bundle(FIXTURES / name), bundle)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, ["lr-svm", "fbsem", "frequency-lr"]))
    assert read_bundle(bundle)
    assert len(list(bundle.iterdir())) == 2


def test_another_programs_manifest_is_not_overwritten(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "my app"}')
    with pytest.raises(BundleError, match="would be overwritten"):
        write_bundle(read_bundle(FIXTURES / "lr-svm"), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"name": "my app"}']


def test_a_write_that_stops_half_way_leaves_the_old_bundle(bundle, monkeypatch):
    old = read_bundle(bundle).version

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(msgspec.json, "format", interrupt)  # after the arrays, before the manifest
    with pytest.raises(KeyboardInterrupt):
        write_bundle(read_bundle(FIXTURES / "fbsem"), bundle)
    assert read_bundle(bundle).version == old


def test_the_version_ignores_the_card():
    good = read_bundle(FIXTURES / "lr-svm")
    assert (
        replace(good, card=msgspec.structs.replace(good.card, method="x")).version == good.version
    )
