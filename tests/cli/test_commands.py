import json
import shlex
import shutil

import pytest
import typer

import tonemeter
from support import FIXTURES, REVIEWS, run
from tonemeter.cli.predicting import coloured


def test_train_prints_what_the_card_holds_and_the_bundle_is_usable(tmp_path):
    (tmp_path / "recipe.toml").write_text('method = "lr-svm"\n[settings]\nngrams = "unigram"\n')
    printed = run(
        "train", REVIEWS, "--recipe=recipe.toml", "--out=m/mine", "--seed=5", cwd=tmp_path
    ).stdout
    card = tonemeter.load(tmp_path / "m/mine").card
    assert card.recipe == {"method": "lr-svm", "seed": 5, "settings": {"ngrams": "unigram"}}
    for metrics in (card.metrics, card.member_metrics["lr"], card.member_metrics["svm"]):
        assert f"{100 * metrics.accuracy:.1f}" in printed
    assert (
        json.loads(run("models", "--models=m", "--json", cwd=tmp_path).stdout)["default"] == "mine"
    )


def test_english_is_built_on_general_and_measured_beside_it(tmp_path):
    data = REVIEWS.read_text("utf-8") + ",positive\n"
    result = json.loads(run("train", "-", "--out", tmp_path, "--json", input=data).stdout)
    assert (result["base"], result["rows"]) == ("general", 240)
    assert list(result["references"]) == ["always negative", "general"]
    assert "skipped for no text: 1" in result["notes"][-1]
    assert tonemeter.load(tmp_path).predict("Rude staff", aspects=True).aspects


def test_a_base_that_was_trained_on_the_same_data_is_pointed_out(tmp_path):
    def notes(*command):
        return " ".join(json.loads(run(*command, REVIEWS, "--json", cwd=tmp_path).stdout)["notes"])

    assert "too high" not in notes("train", "--out=first", "--method=lr")
    assert "too high" in notes("train", "--out=second", "--base=first")
    assert "too high" in notes("compare", "--base=first", "--methods=ngram-stack", "--first=1")
    renamed = shutil.copy(REVIEWS, tmp_path / "tickets.csv")  # as is one of general's public sets
    assert "these very texts" in run("evaluate", tmp_path / "first", renamed).stdout
    assert "too high" not in run("evaluate", "general", renamed).stdout


def test_baselines_run_on_the_least_data_and_check_their_settings(tmp_path):
    rows = [f"{w} {n},{y}" for n in range(10) for w, y in (("good", 1), ("bad", 0))]
    data = "\n".join(["text,label", *rows])
    command = "compare", "-", "--methods=knn,rf", "--jobs=1"
    assert "knn" in run(*command, input=data).stdout
    (recipe := tmp_path / "r.toml").write_text("[settings]\ntrees = 0")
    assert "trees" in run(*command, "--recipe", recipe, input=data, ok=False).stderr


def test_another_language_gets_no_base(tmp_path):
    rows = [
        f"Das war {w} und ich bin {n},{y}" for n in range(12) for w, y in (("gut", 1), ("mies", 0))
    ]
    run("train", "-", "--out", tmp_path, input="\n".join(["text,label", *rows]))
    assert tonemeter.load(tmp_path).card.base is None


def test_the_command_that_compare_gives_trains_its_choice(tmp_path):
    (tmp_path / "my recipe.toml").write_text("[settings]\nc = 3.0\nemoticons = false\n")
    given = "--methods=svm,frequency-lr", "--recipe=my recipe.toml", "--text-column=1", "--seed=2"
    result = json.loads(run("compare", REVIEWS, *given, "--json", "--jobs=1", cwd=tmp_path).stdout)
    assert "--text-column=1" in result["command"]
    run(*shlex.split(result["command"])[1:], cwd=tmp_path)
    recipe = tonemeter.load(tmp_path / "bundles" / "reviews").card.recipe
    assert recipe == {"method": "svm", "seed": 2, "settings": {"c": 3.0}}


@pytest.mark.parametrize(("negatives", "cause"), [(0, "negative has 0"), (3, "negative has 3")])
def test_too_little_data_is_refused_and_nothing_is_written(tmp_path, negatives, cause):
    rows = [f"good {n},positive" for n in range(12)] + [
        f"bad {n},negative" for n in range(negatives)
    ]
    data = "\n".join(["text,label", *rows])
    message = run("train", "-", "--out", tmp_path / "m", input=data, ok=False).stderr
    assert "at least 10" in message
    assert cause in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("metod = 1", "metod"),
        ("[settings]\nhiden = 1", "no setting hiden"),
        ('[settings]\nbalanced = "x"', "balanced"),
        ('method = "nb"\n[settings]\nlearner = "svm"', "no setting learner"),
    ],
)
def test_a_wrong_recipe_is_refused(tmp_path, recipe, cause):
    (tmp_path / "r.toml").write_text(recipe)
    assert (
        cause in run("train", REVIEWS, "--recipe=r.toml", "--out=m", cwd=tmp_path, ok=False).stderr
    )


def test_evaluate_counts_abstentions_and_leaves_neutral_out_for_two_classes():
    data = "text,label\ngreat and lovely,pos\nqzxv,neg\nthe table,neutral\n"
    done = run("evaluate", FIXTURES / "lr-svm", "-", "--json", input=data)
    report = json.loads(done.stdout)
    assert (report["rows"], report["accuracy"], report["abstentions"]) == (2, 0.5, 1)
    assert "1 neutral rows are left out" in done.stderr


def test_predict_takes_arguments_or_lines(general):
    assert (
        json.loads(run("predict", "Not bad", "--json").stdout)["score"]
        == general.predict("Not bad").score
    )
    lines = run("predict", input="Lovely\x1b[2J\nAwful\n").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["positive", "negative"]
    assert "\x1b" not in lines[0]


def test_words_are_coloured_by_their_weight(general):
    line = coloured(
        "Lovely view, rude staff", general.predict("Lovely view, rude staff", explain=True)
    )
    assert typer.style("Lovely", "green", bold=True) in line
    assert typer.style("rude", "red", bold=True) in line


def test_several_inputs_become_one_output(tmp_path):
    run("predict", "--input", REVIEWS, REVIEWS, "--output", tmp_path / "out.jsonl")
    assert len((tmp_path / "out.jsonl").read_text("utf-8").splitlines()) == 480


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["predict", "x", "--model=nope"], "general"),
        (["inspect", "nope.csv"], "nope.csv: No such file"),
        (["predict", "--input", REVIEWS], "--output"),
        (["compare", REVIEWS, "--methods=rf:nope"], "uni_tfidf"),
        (["train", REVIEWS, "--out", FIXTURES], "holds bundles"),
        (["train", REVIEWS, "--out", REVIEWS / "m"], "is a file"),
        (["train", REVIEWS, "--out=m", "--method=nb", "--base=general"], "takes no base"),
        (["summarize", REVIEWS, "--by=month", "--by=label"], "one column"),
        (["serve", "--models=nope"], "does not exist"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    assert cause in run(*arguments, ok=False).stderr


def test_inspect_shows_a_file_without_labels():
    data = "id,review\n1,Lovely room\n2,\n"
    shown = run("inspect", "-", input=data).stdout
    assert all(part in shown for part in ("text     review", "none found", "no text: line 3"))
    row = json.loads(run("inspect", "-", "--jsonl", input=data).stdout)
    assert row == {"text": "Lovely room", "label": None}
    for command in (["inspect", "-", "--labels=a=pos"], ["evaluate", "general", "-"]):
        assert "No label column" in run(*command, input="review\nLovely room\n", ok=False).stderr


def test_a_bundle_reads_the_columns_that_were_chosen_to_train_it(tmp_path):
    rows = [f"Order {n},It is {w},{y}" for n in range(12) for w, y in (("fine", 1), ("awful", 0))]
    chosen = "--text-column=subject", "--text-column=2", "--method=nb"
    run("train", "-", "--out", tmp_path, *chosen, input="\n".join(["Subject,Body,label", *rows]))

    def read(header, *options):
        data = f"{header}\nOrder,It is really fine\n"
        return run("summarize", "-", "--model", tmp_path, *options, input=data).stderr

    assert "the text is in SUBJECT, body." in read("SUBJECT,body")
    assert "the text is in body." in read("subject,body", "--text-column=body")
    assert "the text is in review." in read("subject,review")
