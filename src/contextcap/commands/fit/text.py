"""What `fit` prints for a person."""

from collections.abc import Iterator
from itertools import groupby

from contextcap.documents.prose.constraints import is_emphatic, split_sentences
from contextcap.output.style import Colour, Style
from contextcap.results.fit import FitResult, MovedConstraint, Outcome, Unmet
from contextcap.shrink.fit import STEP_TITLES
from contextcap.wording import counted, listed, printable, shortened

_REMAINS_SHOWN = 4
_RULE_CHARACTERS = 200
_DIFF_COLOURS: dict[str, Colour] = {"+": "green", "-": "red", "@": "cyan"}


def as_text(result: FitResult, style: Style, *, with_diff: bool) -> str:
    """The diff comes first, so that the steps are what stays on the screen."""
    lines = []
    for line in result.diff.split("\n") if with_diff and result.steps else ():
        shown = "\t".join(map(printable, line.split("\t")))
        colour = _DIFF_COLOURS.get(line[:1])
        lines.append(style.paint(shown, colour) if colour else shown)
    for number, step in enumerate(result.steps, start=1):
        title = f"{number}. {STEP_TITLES[step.kind]}:"
        edits = [printable(f"   {edit.description}") for edit in step.edits]
        lines += [style.paint(title), *edits, ""]
    if result.relinked:
        relinked = listed(result.relinked)
        lines += [printable(f"Links to headings that move are updated in {relinked}."), ""]
    if result.moved_constraints:
        title = "Lines that leave startup and say must, never or the like. Other rules may too:"
        lines += [style.paint(title), *map(printable, _constraints(result)), ""]
    if result.cross_references:
        lines.append(style.paint("These become links, since what they name is in another file:"))
        lines += [*map(printable, _cross_references(result)), ""]
    lines += map(printable, _closing(result))
    return "".join(f"{line}\n" for line in lines)


def _constraints(result: FitResult) -> Iterator[str]:
    """By file, and only the sentences that give an order. The JSON has each constraint whole."""
    by_place: dict[str, list[MovedConstraint]] = {}
    for rule in result.moved_constraints:
        place = rule.path if rule.destination == rule.path else f"{rule.path} -> {rule.destination}"
        by_place.setdefault(place, []).append(rule)
    for place, rules in by_place.items():
        yield f"   {place}"
        descriptions = []
        # Each item of a list has the words that introduce the list, which are quoted once.
        for commands, same in groupby(rules, key=_commands_in):
            first, *others = (str(rule.line) for rule in same)
            if commands:
                where = f"the list at line {first}" if others else f"line {first}"
                yield f"      {where}: {shortened(commands, _RULE_CHARACTERS)}"
            else:
                descriptions += [first, *others]
        if descriptions:
            yield f"      in passing: line {', '.join(descriptions)}"


def _commands_in(rule: MovedConstraint) -> str:
    sentences = (sentence.strip() for sentence in split_sentences(rule.text))
    return " ".join(dict.fromkeys(filter(is_emphatic, sentences)))


def _cross_references(result: FitResult) -> Iterator[str]:
    for one in result.cross_references:
        now = "" if one.holder == one.path else f" (now in {one.holder})"
        yield f'   {one.path}:{one.line}{now} names "{one.name}", which is in {one.destination}'


def _closing(result: FitResult) -> Iterator[str]:
    for file in result.left_alone:
        yield f"Left alone: {file.path} {file.reason}."
    if result.loads:
        yield f"Startup tokens ({result.tokenizer}):"
    for load in result.loads:
        change = "" if load.tokens_before == load.tokens_after else f" -> {load.tokens_after:,}"
        verdict = "over" if load.tokens_after > load.budget else "within"
        cut = ", but only part of its instructions is read" if load.is_cut_off else ""
        size = f"{load.tokens_before:,}{change}"
        yield f"   {load.title}: {size}, {verdict} the budget of {load.budget:,}{cut}"
    if result.outcomes:
        yield from ("Other limits:", *map(_outcome, result.outcomes))
    yield from (_shortfall(one) for one in result.unmet if one.agent and not one.refusal)
    refusals: dict[str, list[str]] = {}
    for unmet in result.unmet:
        if unmet.refusal and unmet.subject not in refusals.setdefault(unmet.refusal, []):
            refusals[unmet.refusal].append(unmet.subject)
    for refusal, subjects in refusals.items():
        yield f"Not met for {shortened(listed(subjects), _RULE_CHARACTERS)}: {refusal}."
    yield from (f"No limit is known to hold, since {cause}." for cause in result.unmeasured)
    yield from (f"This plan is not safe: {fault}." for fault in result.faults)
    files = counted(len(result.files), "file")
    has_new_files = any(edit.new_files for step in result.steps for edit in step.edits)
    if result.written and has_new_files:
        yield f"Wrote {files}. Review them, and `git add` the new ones."
    elif result.written:
        yield f"Wrote {files}. Review the change with `git diff`."
    elif not result.steps and result.success:
        yield "Nothing to change: every limit holds."
    elif not result.steps or result.faults:
        yield "No file was changed."
    elif result.misses_given_budget:
        yield "No file was changed, because the budget is out of reach."
        yield from _ways_out(result)
    else:
        yield f"No file was changed. Add --write to apply this plan to {files}."
        if has_new_files:
            yield "To plan again with a section kept at startup, add --keep HEADING."
    moves_binding_text = any(step.kind == "constraints" for step in result.steps)
    if result.unmet or (moves_binding_text and not result.written):
        yield "`contextcap fit --brief` prints a task for an agent, which can also reword the text."
    if any(unmet.refusal for unmet in result.unmet):
        yield "To accept what is left and stop its growth, run `contextcap baseline`."
    if result.other_errors:
        errors = counted(len(result.other_errors), "other error")
        named = shortened(", ".join(dict.fromkeys(result.other_errors)), _RULE_CHARACTERS)
        yield f"This leaves {errors} ({named}); see `contextcap check`."
    if result.size_warnings:
        yield f"Add --strict to plan for {counted(result.size_warnings, 'size warning')} as well."


def _ways_out(result: FitResult) -> Iterator[str]:
    """Only the commands that would change something."""
    closest = max(unmet.closest for unmet in result.unmet if unmet.agent)
    if any(load.tokens_before > closest for load in result.loads):
        yield f"To go as far as possible, use --budget {closest} --write."
    stuck = {unmet.agent for unmet in result.unmet}
    over = dict.fromkeys(load.agent for load in result.loads if load.tokens_before > load.budget)
    if flags := " ".join(f"--agent {name}" for name in over if name not in stuck):
        yield f"To fit the agents that can reach it, use {flags} --write."


def _outcome(outcome: Outcome) -> str:
    before, after, limit = counted(outcome.before, outcome.unit), outcome.after, outcome.limit
    if after is None:
        return f"   {outcome.subject}: {before}, no longer loaded at startup"
    change = f"{outcome.before:,} -> {counted(after, outcome.unit)}"
    size = before if after == outcome.before else change
    verdict = "still over" if after > limit else "now within"
    cut = ", so the rest is cut off" if after > limit and outcome.unit == "byte" else ""
    return f"   {outcome.subject}: {size}, {verdict} the limit of {limit:,}{cut}"


def _shortfall(unmet: Unmet) -> str:
    limit = counted(unmet.limit, unmet.unit)
    text = f"{unmet.subject} cannot reach {limit}; the closest is {unmet.closest:,}."
    largest = [f"{name} ({tokens:,})" for name, tokens in unmet.remains[:_REMAINS_SHOWN]]
    return f"{text} The most is left in {listed(largest)}."
