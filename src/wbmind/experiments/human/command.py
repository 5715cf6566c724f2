"""`wbmind compare`: check the inputs, fit if asked, run the paradigms and write the results."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from wbmind.architecture.config import BrainConfig
from wbmind.architecture.errors import InputError, unknown
from wbmind.architecture.files import write_csv
from wbmind.environment.human.published import published_studies
from wbmind.environment.human.reader import read_study
from wbmind.environment.human.study import Study
from wbmind.experiments.assembly import assemble
from wbmind.experiments.console import note, show, show_json, track
from wbmind.experiments.human.comparison import Comparison, conditions_for, has_shipped_fit, part_of
from wbmind.experiments.human.fit import Search, with_memory, write_brain
from wbmind.experiments.human.paradigms import blocks, run_blocks
from wbmind.experiments.human.report import show_sections, study_sections, write_report
from wbmind.experiments.human.subject import Experimenter
from wbmind.experiments.output import claim_folder, write_results

PARTS = ("change", "delay", "report")
TRIALS = 1000  # a condition, unless the memory class has a `trials_wanted`


def compare(
    config: BrainConfig,
    *,
    data: Sequence[Path],
    only: Sequence[str],
    trials: int | None,
    fit: bool,
    evaluations: int,
    seed: int,
    workers: int,
    out: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Put a brain's memory to the published studies, and to those in `data`."""
    published, own = published_studies(), [read_study(path) for path in data]
    for part in only:
        if part not in PARTS:
            raise unknown("part", part, PARTS, "--only")
    memory = assemble(config, ["memory"], Experimenter).classes["memory"]
    trials = trials or int(getattr(memory, "trials_wanted", TRIALS))
    trials += trials % 2  # as many probes change as do not
    search = Search(config) if fit else None
    fitted_on = _to_fit(own or published) if fit else None
    if not fit and has_shipped_fit(config):
        fitted_on = published[0]
    files = ["trials.csv", "results.json", "report.html", *["fitted.toml"] * fit]
    folder = claim_folder(out, "compare", files, overwrite=overwrite)

    fitted = None
    if search and fitted_on:
        fitted = search.fit(
            fitted_on, trials=trials, evaluations=evaluations, seed=seed, workers=workers
        )
        config = with_memory(config, fitted)
        write_brain(folder / "fitted.toml", config)

    studies = [
        (s, conditions_for(s, widen=True)) for s in published if part_of(s) in (only or PARTS)
    ]
    studies += [(study, conditions_for(study, widen=False)) for study in own]
    conditions = list(dict.fromkeys(chain.from_iterable(wanted for _, wanted in studies)))
    played = run_blocks(config, conditions, trials, seed, workers)
    made = list(chain.from_iterable(track(played, "trials", len(blocks(conditions, trials)))))
    comparison = Comparison(config, studies, made, fitted_on, fitted)

    results, sections = comparison.results(), study_sections(comparison)
    statement = _fit_statement(comparison)
    about = {"seed": seed, "trials": trials}
    write_csv(folder / "trials.csv", comparison.trial_rows())
    write_results(folder / "results.json", {"brain": config.model_dump(), **about, **results})
    write_report(folder / "report.html", sections, config=config, fit_statement=statement, **about)
    if as_json:
        show_json(results)
    else:
        show_sections(sections)
        show(statement)
    note(f"Wrote {', '.join(files)} to {folder}")


def _to_fit(studies: Sequence[Study]) -> Study:
    for study in studies:
        if part_of(study) == "change":
            return study
    raise InputError(
        "--fit: no --data file holds change detection by set size, which is all that is fitted. "
        "Fit without --data, then pass the fitted.toml as --brain."
    )


def _fit_statement(comparison: Comparison) -> str:
    if comparison.fitted_on is None:
        return (
            "Nothing was fitted in this run. --fit fits this memory to change detection, "
            "and --brain human is a fit that ships with wbmind."
        )
    values = comparison.fitted or comparison.config.slots["memory"].params
    listed = ", ".join(f"{name} = {value}" for name, value in values.items())
    return (
        f"The memory ({listed}) was fitted to accuracy by set size in "
        f"{comparison.fitted_on.name}, and to nothing else. The other parts are predictions."
    )
