"""`train`, `evaluate`, `compare` and `distill`, which need extras."""

import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import tonemeter
from tonemeter.cli import options
from tonemeter.cli.assessments import show_assessment, show_comparison
from tonemeter.cli.data import read
from tonemeter.cli.terminal import harmless, note, print_json, shows_progress
from tonemeter.extras import needs_extra
from tonemeter.files.options import ReadOptions

if TYPE_CHECKING:
    from tonemeter.files.labelled import Labelled
    from tonemeter_training.evaluation.assessment import Assessment


@options.reads_files(labelled=True)
def train(
    data: options.ManyData,
    out: Annotated[Path, Option(metavar="DIR", help="The bundle's folder.")],
    method: Annotated[str | None, Option(help="By default, ngram-stack.")] = None,
    base: options.Base = None,
    recipe: options.RecipeFile = None,
    as_json: options.AsJSON = False,
    report: options.Report = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    *,
    reading: ReadOptions,
) -> None:
    """Train a model, and write it as a bundle."""
    with needs_extra("train"):
        from tonemeter_training import pipeline
        from tonemeter_training.recipe import NO_BASE, read_recipe, without_others_settings
    from tonemeter.bundle import write_bundle
    from tonemeter.bundle.storage import check_destination

    settled = read_recipe(recipe, method=method, base=base, seed=seed)
    settled = without_others_settings(settled) if method else settled
    options.check_report(report, data)
    check_destination(out)
    job = pipeline.Job.of([read(source, reading) for source in data], settled)
    on_base = "" if job.recipe.base == NO_BASE else f" on the base {job.recipe.base}"
    note(f"Training {settled.method}{on_base}: first to measure it, and then on all the rows.")
    bundle, result = pipeline.train(
        job, out.absolute().name, _folders(recipe, data), jobs or -1, shows_progress()
    )
    write_bundle(bundle, out)
    about = {"model": result.name, "version": bundle.version, "base": bundle.card.base}
    _present(result, job.data, about if as_json else None, report)
    (note if as_json else print)(harmless(f"Wrote {out}, version {bundle.version}."))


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
        from tonemeter_training.evaluation import assessment

    options.check_report(report, [data])
    loaded = tonemeter.load(model)
    rows = read(data, reading.for_model(loaded.card))
    result = assessment.evaluate(loaded, rows.texts, rows.labels)
    result.notes.extend(assessment.leak(loaded.name, loaded.card, rows))
    left_out = len(rows.texts) - len(result.texts)
    about = {"model": loaded.name, "version": loaded.version, "neutral_left_out": left_out}
    for remark in result.notes if as_json else ():
        note(remark)
    _present(result, [rows], about if as_json else None, report)


@options.reads_files(labelled=True)
def compare(
    data: options.Data,
    methods: Annotated[
        str | None,
        Option(metavar="A,B,...", help="Methods, models, bundles, or baselines such as rf:sg_ns."),
    ] = None,
    folds: Annotated[int, Option(min=2, help="How many folds.")] = 5,
    first: Annotated[int | None, Option(min=1, help="Run only this many of the folds.")] = None,
    holdout: Annotated[
        float | None, Option(min=0.1, max=0.9, help="Test on this share, in tenths, not by folds.")
    ] = None,
    as_json: options.AsJSON = False,
    report: options.Report = None,
    base: options.Base = None,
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
        from tonemeter_training.methods import DEFAULT_METHOD
        from tonemeter_training.recipe import for_method, read_recipe
    from tonemeter.files.output.cluster import connect

    options.check_report(report, [data])
    rows = read(data, reading)
    job = pipeline.Job.of([rows], read_recipe(recipe, method=DEFAULT_METHOD, base=base, seed=seed))
    texts, truth, settled = job.texts, job.labels, job.recipe
    entrants = candidates(methods, settled, _folders(recipe, [data]))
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
    result.assessment.notes.extend([*rows.omissions(), *result.leaks(rows)])
    command = None
    if result.needs_training:
        chosen = {"method": result.recommended, "recipe": recipe, "seed": seed}
        chosen |= {"base": for_method(settled, result.assessment.name).base}
        given = [f"--{name}={value}" for name, value in chosen.items() if value is not None]
        start = "tonemeter", "train", data, f"--out=bundles/{rows.name.strip('-') or 'mine'}"
        command = shlex.join([*start, *given, *options.as_arguments(reading)])
    if as_json:
        print_json(result.summary() | {"command": command})
    else:
        show_comparison(result)
        print(harmless(f"\nTo train it:\n  {command}\n") if command else "", end="")
    if report:
        from tonemeter_training.report import write_comparison

        write_comparison(result, rows, command, report)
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


def _present(
    result: "Assessment",
    data: "Sequence[Labelled]",
    about: dict[str, Any] | None,
    report: Path | None,
) -> None:
    """With `about`, as JSON."""
    result.notes.extend(remark for source in data for remark in source.omissions())
    print_json(about | result.summary()) if about else show_assessment(result)
    if report:
        from tonemeter_training.report import write_assessment

        write_assessment(result, data, report)
        note(f"Wrote {report}.")


def _folders(recipe: Path | None, data: list[str]) -> list[Path]:
    """Where to look for the files that a recipe names."""
    return [Path(path).parent for path in (recipe, *data) if path]
