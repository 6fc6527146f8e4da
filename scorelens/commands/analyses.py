"""A command for each analysis and for the report, with options that are made from their settings."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Exit, Option, Typer

from ..analysis import report_settings
from ..analysis.declaring import AnalysisSettings
from ..analysis.errors import InputError
from ..analysis.registry import ANALYSES, Analysis
from ..analysis.requirements.settings import PlanSettings
from ..analysis.shared_settings import Seeded
from .options import Common

if TYPE_CHECKING:
    from ..analysis.result import Result

Given = dict[str, Any]  # the settings that the options gave, as text

RESULT_FILES, REPORT_FILES = (".json", ".csv", ".html"), (".html", ".zip")
# 2 is for bad input.
EXIT_STATUS = {"pass": 0, "fail": 1, "undecided": 3}


def run(common: Common, analysis: Analysis, given: Given) -> "Result":
    from ..analysis.parallel import Runner
    from .terminal import progress_bar

    if "seed" not in analysis.settings.model_fields:  # every command takes one, so that a script can always give it
        given = {name: value for name, value in given.items() if name != "seed"}
    settings = analysis.settings.of(**given)
    study = common.loaded
    with progress_bar(analysis.title) as progress:
        return analysis.run(study, settings, Runner(common.workers, progress))


def compare(
    common: Common,
    given: Given,
    algorithm: Annotated[str | None, Option(help="Compare only this one with the others.")] = None,
    against: Annotated[list[str] | None, Option(help="What to compare it with. Repeatable. Default: all.")] = None,
    by: Annotated[str | None, Option(help="Give each one's rate by this category instead, such as pose_pair.")] = None,
) -> "Result":
    if algorithm or against:
        given["algorithms"] = [algorithm or common.loaded.algorithms[0], *(against or common.loaded.algorithms)]
    return run(common, ANALYSES["conditions"], given | {"by": by}) if by else run(common, ANALYSES["compare"], given)


def check(common: Common, given: Given) -> "Result":
    """Its verdict is also its exit status."""
    return run(common, ANALYSES["check"], given)


def meta(
    common: Common,
    given: Given,
    sweep: Annotated[bool, Option("--sweep", help="Give the EER at each tail size instead.")] = False,
    save_predictor: Annotated[Path | None, Option(help="Write the learned predictor to this JSON file.")] = None,
) -> "Result":
    if save_predictor and sweep:
        raise InputError("--save-predictor does not go with --sweep.")
    if sweep:
        analysis = ANALYSES["tail_sweep"]
        unused = [name for name in given if name not in analysis.settings.model_fields]
        swept = run(common, analysis, {name: value for name, value in given.items() if name not in unused})
        return replace(swept, notes=[*swept.notes, *(f"--{name} plays no part in a sweep." for name in unused)])
    common.check_destination("--save-predictor", save_predictor, [".json"])
    result: Any = run(common, ANALYSES["meta"], given)
    if save_predictor:
        result.predictor.save(save_predictor)
    return result  # type: ignore[no-any-return]


def report(
    common: Common,
    given: Given,
    section: Annotated[
        list[str] | None,
        Option(help=f"One of {', '.join(report_settings.SECTIONS)}. Repeatable. Default: the first seven."),
    ] = None,
    group: Annotated[list[str] | None, Option(help="A covariate to give rates by. Repeatable.")] = None,
) -> "Result":
    from ..reporting import report
    from .terminal import progress_bar

    if not common.json and common.out is None:
        raise InputError("Name the report with --out report.html, or --out report.zip for its tables too.")
    settings = report_settings.given({"sections": section, "groups": group}) | given
    study = common.loaded
    with progress_bar("Reporting") as progress:
        return report(study, workers=common.workers, progress=progress, **settings)


# The commands that have options besides their settings, or another name.
WITH_MORE: dict[str, Callable[..., "Result"]] = {"check": check, "compare": compare, "meta": meta}
NAMES = {"fusion": "fuse"}


def register(app: Typer, asked: str) -> None:
    """Add the commands. Only the one that is asked for gets its options, since making them all takes a while."""
    for name, analysis in ANALYSES.items():
        kind, word = analysis.settings, NAMES.get(name, name).replace("_", "-")
        fields = {"seed": (Seeded, "seed")} | {key: (kind, key) for key in kind.model_fields}
        action = WITH_MORE.get(name, lambda common, given, analysis=analysis: run(common, analysis, given))
        app.command(word, help=kind.__doc__)(_command(action, fields, RESULT_FILES) if word == asked else _unasked)
    app.command("plan", help=PlanSettings.__doc__)(_plan_command() if asked == "plan" else _unasked)
    fields = {key: field for key, field in report_settings.fields_by_key().items() if key != "groups"}
    purpose = "Write the findings as one HTML file or, with --out report.zip, with all their tables."
    app.command("report", help=purpose)(_command(report, fields, REPORT_FILES) if asked == "report" else _unasked)


def _unasked() -> None:
    """Stands for a command in the list of all."""


def _option(key: str, kind: type[AnalysisSettings], name: str) -> inspect.Parameter:
    """The option of one setting. Its value stays text, so that the settings check it as they do any other."""
    annotation, explained = kind.model_fields[name].annotation, kind.explained(name)
    text: Any = str
    if annotation is bool:
        text = bool
    elif kind.takes_several(name) and get_args(annotation)[-1] is not ...:
        text = tuple[str, str]
    elif kind.takes_several(name):
        text, explained = list[str], f"{explained} Repeatable."
    option = Option(help=explained, show_default=False, metavar="" if text is bool else "VALUE")
    return inspect.Parameter(
        key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[text | None, option]
    )


def _command(
    action: Callable[..., "Result"], fields: Mapping[str, tuple[type[AnalysisSettings], str]], suffixes: tuple[str, ...]
) -> Callable[..., None]:
    """A command with the options of `Common`, of the settings and of the action, which gives the result to print."""
    study, *shared = inspect.signature(Common).parameters.values()
    options = [_option(key, *field) for key, field in fields.items()]
    own = [each for each in inspect.signature(action).parameters.values() if hasattr(each.annotation, "__metadata__")]

    def command(**values: Any) -> None:
        from .terminal import deliver

        common = Common(**{each.name: values[each.name] for each in (study, *shared)})
        given = {each.name: values[each.name] for each in options if values[each.name] not in (None, [])}
        read = Path(given["predictor"]) if "predictor" in given else None
        common.check_destination("--out", common.out, () if common.json else suffixes, read)
        if read:
            from ..analysis.meta.learned import Predictor

            given["predictor"] = Predictor.read(read)
        result = action(common, given, **{each.name: values[each.name] for each in own})
        deliver(result, common.json, common.out, [note for note in common.loaded.notes if note not in result.notes])
        if action is check:
            raise Exit(EXIT_STATUS[result.to_dict()["verdict"]])

    return _with_parameters(
        command, [study, *(each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *options, *shared))]
    )


def _plan_command() -> Callable[..., None]:
    """The one command with settings that reads no study."""

    def command(json: bool, **given: Any) -> None:
        from ..analysis.requirements.plan import plan
        from .terminal import deliver

        deliver(plan(PlanSettings.of(**given)), json, None)

    as_json = inspect.signature(Common).parameters["json"].replace(kind=inspect.Parameter.KEYWORD_ONLY)
    return _with_parameters(
        command, [*(_option(name, PlanSettings, name) for name in PlanSettings.model_fields), as_json]
    )


def _with_parameters(command: Callable[..., None], parameters: list[inspect.Parameter]) -> Callable[..., None]:
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command
