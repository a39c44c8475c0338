"""`train`, `evaluate`, `compare` and `distill`, which need extras."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from typer import Argument, Option

import tonemeter
from tonemeter.cli import options
from tonemeter.cli.data import read
from tonemeter.cli.terminal import note, percent, print_json, print_table, shows_progress
from tonemeter.extras import needs_extra
from tonemeter.files.options import ReadOptions

if TYPE_CHECKING:
    from tonemeter.bundle import Metrics
    from tonemeter_training.evaluation.comparison import Result


@options.reads_files(labelled=True)
def train(
    data: options.ManyData,
    out: Annotated[Path, Option(metavar="DIR", help="The bundle's folder.")],
    method: Annotated[str | None, Option(help="By default, ngram-stack.")] = None,
    recipe: options.RecipeFile = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    *,
    reading: ReadOptions,
) -> None:
    """Train a model, and write it as a bundle."""
    with needs_extra("train"):
        from tonemeter_training import pipeline
        from tonemeter_training.recipe import read_recipe
    from tonemeter.bundle import write_bundle
    from tonemeter.bundle.storage import check_destination

    settled = read_recipe(recipe, method, seed)
    check_destination(out)
    sources = [read(source, reading) for source in data]
    note(f"Training {settled.method}: on four fifths of the rows to measure it, and then on all.")
    bundle = pipeline.train(sources, settled, _folders(recipe, data), jobs or -1, shows_progress())
    write_bundle(bundle, out)
    assert bundle.card.metrics
    print(f"Held out: {bundle.card.metrics.rows:,} rows.")
    _print_metrics(settled.method, bundle.card.metrics, bundle.card.member_metrics)
    print(f"Wrote {out}, version {bundle.version}.")


@options.reads_files(labelled=True)
def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help="A shipped model's name, or a folder.")],
    data: options.Data,
    as_json: options.AsJSON = False,
    report: options.Report = None,
    *,
    reading: ReadOptions,
) -> None:
    """Measure a model on labelled data."""
    with needs_extra("train"):
        from tonemeter_training.evaluation import held_out

    options.check_report(report, [data])
    loaded = tonemeter.load(model)
    rows = read(data, reading)
    result = held_out.evaluate(loaded, rows.texts, rows.labels)
    scores = result.outcome.scores()
    members = {name: outcome.scores().brief() for name, outcome in result.members.items()}
    if result.neutral_left_out:
        note(
            f"{result.neutral_left_out:,} neutral rows are left out, as the model has two classes."
        )
    if as_json:
        about = {"model": loaded.name, "version": loaded.version, "labels": loaded.labels}
        rest = {"neutral_left_out": result.neutral_left_out, "members": members}
        print_json(about | msgspec.structs.asdict(scores) | rest)
    else:
        print(f"{scores.rows:,} rows; {scores.abstentions:,} abstentions, which count as errors.")
        _print_metrics(loaded.name, scores, members)
    if report:
        from tonemeter_training.report import write_evaluation

        write_evaluation(result, rows.name, report)
        note(f"Wrote {report}.")


@options.reads_files(labelled=True)
def compare(
    data: options.Data,
    methods: Annotated[
        str | None,
        Option(metavar="A,B,...", help="Methods, baselines such as rf:uni_tfidf, or `baselines`."),
    ] = None,
    folds: Annotated[int, Option(min=2, help="How many folds.")] = 5,
    first: Annotated[int | None, Option(min=1, help="Run only this many of the folds.")] = None,
    holdout: Annotated[
        float | None, Option(min=0.1, max=0.9, help="Test on this share, in tenths, not by folds.")
    ] = None,
    as_json: options.AsJSON = False,
    report: options.Report = None,
    recipe: options.RecipeFile = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    *,
    reading: ReadOptions,
) -> None:
    """Find which method suits some labelled data."""
    with needs_extra("train"):
        from tonemeter_training import pipeline
        from tonemeter_training.ensemble import splits
        from tonemeter_training.evaluation import comparison
        from tonemeter_training.evaluation.candidates import candidates
        from tonemeter_training.recipe import read_recipe
    from tonemeter.files.output.cluster import connect

    options.check_report(report, [data])
    settled = read_recipe(recipe, seed=seed)
    entrants = candidates(methods, settled, _folders(recipe, [data]))
    rows = read(data, reading)
    texts, truth = pipeline.pool([rows])
    if holdout:
        parts = [splits.holdout(texts, truth, holdout, settled.seed)]
    else:
        parts = splits.folds(texts, truth, folds, settled.seed)[:first]
    with connect(cluster) if cluster else nullcontext():
        result = comparison.compare(
            texts, truth, entrants, parts, jobs or -1, bool(cluster), shows_progress()
        )
    if result.resumed:
        note(f"Resumed: {result.resumed} results were kept from an interrupted run.")
    if as_json:
        print_json(result.summary())
    else:
        header = ("method", "accuracy", "±", "macro-F1", "AUROC", "ECE", "p", "texts/s", "MB")
        print_table(header, map(_result_cells, result.ranking))
        print(f"\np is McNemar's test against the first. {result.advice()}")
    if report:
        from tonemeter_training.report import write_comparison

        write_comparison(result, rows.name, report)
        note(f"Wrote {report}.")


def distill(
    recipe: Annotated[
        Path, Argument(metavar="RECIPE", help="Such as models/recipes/distilled.toml.")
    ],
    data: Annotated[Path, Argument(metavar="DATA", help="The folder of the files that it names.")],
    work: Annotated[Path, Option(metavar="DIR", help="Keeps the progress, to resume from.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the bundles in.")],
    only: Annotated[
        Literal["general", "precise"] | None, Option(help="Make just this one.")
    ] = None,
) -> None:
    """Make `general` and `precise` from a transformer's ratings. It takes hours, and resumes."""
    with needs_extra("distill"):
        from tonemeter_training.distillation import pipeline
        from tonemeter_training.distillation.recipe import read_recipe
    from tonemeter.bundle.storage import check_destination, write_bundle

    distillation = pipeline.Distillation(read_recipe(recipe), [data, recipe.parent], work)
    names = [only] if only else ["general", "precise"]
    for name in names:
        check_destination(out / name)
    for name in names:
        bundle = distillation.bundle(name)
        write_bundle(bundle, out / name)
        print(f"Wrote {out / name}, version {bundle.version}.")


def _result_cells(result: "Result") -> tuple[str, ...]:
    scores, speed, size = result.scores, result.texts_per_second, result.size_bytes
    return (
        result.name,
        *map(percent, (scores.accuracy, result.deviation, scores.macro_f1, scores.auroc)),
        f"{scores.calibration_error:.3f}",
        f"{result.mcnemar:.3f}",
        f"{round(speed, -2):,.0f}" if speed else "-",
        f"{size / 1e6:.2f}" if size else "-",
    )


def _folders(recipe: Path | None, data: list[str]) -> list[Path]:
    """Where to look for the files that a recipe names."""
    return [Path(path).parent for path in (recipe, *data) if path]


def _print_metrics(name: str, whole: "Metrics", members: Mapping[str, "Metrics"]) -> None:
    named = {name: whole} | {f"  {member}": metrics for member, metrics in members.items()}
    rows = (
        (
            title,
            *map(percent, (m.accuracy, m.macro_f1, m.macro_recall)),
            f"{m.calibration_error:.3f}",
        )
        for title, m in named.items()
    )
    print_table(("", "accuracy", "macro-F1", "macro recall", "ECE"), rows)
