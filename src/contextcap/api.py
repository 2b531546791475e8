"""contextcap from Python. Options are named like the flags, and results like the JSON's fields.

Nothing here prints or exits: a failure is a `ContextcapError`. Each function imports its command
when it is called, so that a caller pays only for the commands that it uses.
"""

import os
from collections.abc import Collection, Iterable

from contextcap.commands.surveying import SurveyOptions
from contextcap.errors import UsageError
from contextcap.results.baseline import BaselineResult
from contextcap.results.check import CheckResult
from contextcap.results.classify import ClassifyResult
from contextcap.results.compliance import ComplianceResult
from contextcap.results.compress import CompressResult
from contextcap.results.config import ConfigResult
from contextcap.results.extract import ExtractResult
from contextcap.results.fit import FitResult
from contextcap.results.history import HistoryResult
from contextcap.results.measure import MeasureResult
from contextcap.results.mvtt import MvttResult
from contextcap.results.report import ReportResult
from contextcap.results.trace import TraceResult
from contextcap.results.usage import UsageResult
from contextcap.results.why import WhyResult
from contextcap.tokens.counter import TOKENIZERS
from contextcap.wording import listed

AnyPath = str | os.PathLike[str]
Names = str | Iterable[str]
"""One name, several with commas between, or a list of them."""


def check(
    path: AnyPath | None = None,
    *,
    select: Names = (),
    ignore: Names = (),
    strict: bool = False,
    staged: bool = False,
    base: str | None = None,
    new_only: bool = False,
    no_baseline: bool = False,
    fix: bool = False,
    diff: bool = False,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> CheckResult:
    """Checks what lies under `path` or loads there; by default the whole current repository."""
    from contextcap.commands.check import CheckOptions, ReportRequest, check

    options = CheckOptions(
        select=_names(select),
        ignore=_names(ignore),
        strict=strict,
        staged=staged,
        base=base,
        new_only=new_only,
        no_baseline=no_baseline,
    )
    survey_options = _survey_options(agent, tokenizer, config, no_cache)
    fixes = None
    if fix or diff:
        from contextcap.commands.fix import fix as find_fixes

        fixes = find_fixes(_optional(path), options, survey_options, write=not diff)
    checked = check(_optional(path), options, survey_options, [ReportRequest("json")])
    result = CheckResult.from_json(checked.reports[0])
    if fixes:
        result.diff = fixes.diff
    return result


def report(
    path: AnyPath | None = None,
    *,
    context_window: int | None = None,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> ReportResult:
    """Shows where the tokens go."""
    from contextcap.commands.report import report

    _require_tokens("context_window", context_window, least=1)
    survey_options = _survey_options(agent, tokenizer, config, no_cache)
    document = report(
        _optional(path), survey_options, format_name="json", context_window=context_window
    )
    return ReportResult.from_json(document)


def why(
    path: AnyPath,
    *,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> WhyResult:
    """Explains which agents load `path`, when, and at what cost."""
    from contextcap.commands.why import why
    from contextcap.reports.breakdown import why_json

    explanation = why(os.fspath(path), _survey_options(agent, tokenizer, config, no_cache))
    return WhyResult.from_json(why_json.render(explanation))


def effective_config(path: AnyPath | None = None, *, config: AnyPath | None = None) -> ConfigResult:
    """The settings that are in force in the repository that holds `path`."""
    from contextcap.commands.config import effective_config

    return ConfigResult(effective_config(_optional(path), _optional(config)))


def startup_history(
    path: AnyPath | None = None,
    *,
    since: str | None = None,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> HistoryResult:
    """Startup tokens, commit by commit, for agents that start in `path`."""
    from contextcap.commands.history import history
    from contextcap.history.report import as_json

    survey_options = _survey_options(agent, tokenizer, config, no_cache)
    return HistoryResult(as_json(history(_optional(path), survey_options, since=since)))


def trace(
    path: AnyPath | Iterable[AnyPath],
    *,
    select: Names = (),
    ignore: Names = (),
    strict: bool = False,
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
    cwd: AnyPath | None = None,
) -> TraceResult:
    """Where the window went in the run of each transcript, and whether that is within budget."""
    from contextcap.blocks.style import Style
    from contextcap.commands.trace import TraceOptions, trace
    from contextcap.reports.runs import render

    files = _paths(path)
    options = TraceOptions(_names(select), _names(ignore), strict)
    result = trace(files, options, _survey_options((), tokenizer, config, no_cache), _optional(cwd))
    return TraceResult.from_json(render("json", result, Style()))


def measure_agents(
    path: AnyPath | None = None,
    *,
    model: str | None = None,
    timeout: float = 120,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> MeasureResult:
    """Asks the installed agents what they send when launched in `path`."""
    from contextcap.commands.measure import MeasureOptions, measure
    from contextcap.measure import json_report

    survey_options = _survey_options(agent, tokenizer, config, no_cache)
    measurements = measure(_optional(path), MeasureOptions(model, timeout), survey_options)
    return MeasureResult.from_json(json_report.render(measurements))


def usage(
    path: AnyPath | None = None,
    *,
    logs: AnyPath | Iterable[AnyPath] = (),
    since: str | None = None,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> UsageResult:
    """What the context of the repository that holds `path` cost in its runs, and what was used."""
    from contextcap.commands.usage import usage
    from contextcap.reports.runs.usage_json import fields

    survey_options = _survey_options(agent, tokenizer, config, no_cache)
    return UsageResult(
        fields(usage(_optional(path), survey_options, logs=_paths(logs), since=since))
    )


def baseline(
    path: AnyPath | None = None,
    *,
    tighten: bool = False,
    dry_run: bool = False,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> BaselineResult:
    """Writes the baseline that accepts today's findings."""
    from contextcap.commands.baseline import baseline

    survey_options = _survey_options(agent, tokenizer, config, no_cache)
    recorded = baseline(_optional(path), survey_options, tighten=tighten, dry_run=dry_run)
    fields = {
        "path": recorded.path,
        "changed": recorded.is_changed,
        "differences": recorded.differences,
        "warnings": recorded.warnings,
    }
    return BaselineResult(fields)


def fit(
    path: AnyPath | None = None,
    *,
    budget: int | None = None,
    write: bool = False,
    strict: bool = False,
    detail_dir: AnyPath | None = None,
    keep: Names = (),
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
) -> FitResult:
    """Plans the edits that bring startup context under a budget. `write` applies them."""
    from contextcap.commands.fit import fit
    from contextcap.shrink.fit.reports import as_json

    _require_tokens("budget", budget, least=0)
    fitted = fit(
        _optional(path),
        _survey_options(agent, tokenizer, config, no_cache),
        budget=budget,
        write=write,
        strict=strict,
        keep=[keep] if isinstance(keep, str) else list(keep),
        detail_dir=_optional(detail_dir),
    )
    return FitResult(as_json(fitted.plan, fitted.is_written))


def extract(
    input: AnyPath,
    *,
    detail_dir: AnyPath,
    detail_ref: str | None = None,
    output: AnyPath | None = None,
    keep_constraints: bool = False,
    force: bool = False,
    tokenizer: str | None = None,
    cwd: AnyPath | None = None,
) -> ExtractResult:
    """Writes a document's sections to `detail_dir`, and its index to `output` if that is given."""
    from contextcap.commands.extract import ExtractOptions, extract

    _require_choice("tokenizer", tokenizer, TOKENIZERS)
    options = ExtractOptions(
        input=os.fspath(input),
        detail_dir=os.fspath(detail_dir),
        detail_ref=detail_ref,
        output=_optional(output),
        keep_constraints=keep_constraints,
        force=force,
        tokenizer=tokenizer,
    )
    return ExtractResult(extract(options, _optional(cwd)).json_fields())


def compress(
    input: AnyPath,
    *,
    level: str = "medium",
    output: AnyPath | None = None,
    tokenizer: str | None = None,
    cwd: AnyPath | None = None,
) -> CompressResult:
    """Says a document in fewer tokens, and writes that to `output` if it is given."""
    from contextcap.commands.compress import compress
    from contextcap.shrink.compress import LEVELS

    _require_choice("level", level, LEVELS)
    _require_choice("tokenizer", tokenizer, TOKENIZERS)
    compressed = compress(
        os.fspath(input),
        level=level,
        output=_optional(output),
        tokenizer=tokenizer,
        directory=_optional(cwd),
    )
    return CompressResult(compressed.json_fields())


def classify(
    path: AnyPath | None = None,
    *,
    content: str | None = None,
    detailed: bool = False,
    cwd: AnyPath | None = None,
) -> ClassifyResult:
    """Tells whether a file, or `content`, belongs in a skill or in passive context."""
    from contextcap.commands.classify import classify
    from contextcap.shrink.classification.report import as_json

    verdict = classify(_optional(path), content, _optional(cwd))
    return ClassifyResult(as_json(verdict, detailed))


def check_compliance(
    *,
    path: AnyPath | None = None,
    claude_md_path: AnyPath | None = None,
    agent: Names = (),
    tokenizer: str | None = None,
    config: AnyPath | None = None,
    no_cache: bool = False,
    cwd: AnyPath | None = None,
) -> ComplianceResult:
    """The command `compliance`: the six checks of the skill and passive-context validator."""
    from contextcap.commands.compliance import compliance

    judged = compliance(
        _optional(cwd),
        _survey_options(agent, tokenizer, config, no_cache),
        path=_optional(path),
        claude_md_path=_optional(claude_md_path),
    )
    return ComplianceResult.from_json(judged.as_json())


def measure_mvtt(path: AnyPath | None = None, *, tokenizer: str = "chars") -> MvttResult:
    """The command `mvtt`. Where there is no workspace, the result's `root` is None."""
    from contextcap.commands.mvtt import mvtt
    from contextcap.mvtt.report import json_report

    _require_choice("tokenizer", tokenizer, TOKENIZERS)
    graded = mvtt(_optional(path), tokenizer)
    if graded is None:
        return MvttResult.from_json(json_report.render_absence(tokenizer))
    return MvttResult.from_json(json_report.render(graded.workspace, graded.advice))


def _require_choice(option: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise UsageError(f"unknown {option} `{value}`. The choices are {listed(choices)}.")


def _require_tokens(option: str, value: object, least: int) -> None:
    if value is not None and not (isinstance(value, int) and value >= least):
        raise UsageError(f"{option} must be a whole number of {least} or more, not {value!r}")


def _survey_options(
    agent: Names, tokenizer: str | None, config: AnyPath | None, no_cache: bool
) -> SurveyOptions:
    return SurveyOptions(
        agents=_names(agent), tokenizer=tokenizer, config=_optional(config), no_cache=no_cache
    )


def _names(names: Names) -> list[str]:
    if isinstance(names, str):
        return [name.strip() for name in names.split(",") if name.strip()]
    return list(names)


def _paths(given: AnyPath | Iterable[AnyPath]) -> list[str]:
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    return [os.fspath(path) for path in given]


def _optional(path: AnyPath | None) -> str | None:
    return None if path is None else os.fspath(path)
