import re
from collections.abc import Iterator
from itertools import chain

from contextcap.agents.survey import Scope, Survey
from contextcap.agents.wording import some
from contextcap.config.settings import HEALTHY
from contextcap.documents.patterns import lazy_pattern
from contextcap.repo import paths
from contextcap.repo.filters import HAS_UNSTAGED_CHANGES
from contextcap.repo.git import NOT_FETCHED
from contextcap.rules.agent_notes import faults, gathered
from contextcap.rules.rule import ERROR, WHOLE_FILE, Anchor, Context, Finding, Rule
from contextcap.rules.size import UNMEASURED, BudgetUse, Size, SizeRule, Total

DOCUMENTATION = """\
The totals lack a context file: it is binary, UTF-32 or unmarked UTF-16, unreadable, a Git LFS
pointer, absent from a partial clone, or past an input limit. A linked document is reported only if
its bytes, at four to a token, pass `budgets.on_demand`.

Fix it, or list it under `exclude`. A baseline holds its bytes, with those of its imports.
"""

_BYTES_FOR_A_TOKEN = 4
_MENTION = lazy_pattern(r"(?<!\S)@([^\s\0#]+)")
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
_LFS_SIZE = lazy_pattern(r"^size ([0-9]{1,18})$", re.MULTILINE)


def check(context: Context) -> Iterator[Finding]:
    for finding in _unmeasured(context.survey):
        size = _bytes_of(context.survey, finding.path)
        if size is None:
            yield finding
            continue
        if imported := _imports_of(context.survey, finding.path):
            size += sum(context.survey.repository.size(path) or 0 for path in imported)
            finding = finding._replace(message=f"{finding.message}; it imports {some(imported)}")
        yield finding._replace(size=Size({"bytes": size}))


def totals(context: Context, directory: str) -> Iterator[Total]:
    """A report's last line names these files, even if the baseline accepts their findings."""
    scope = Scope(context.survey, directory)
    left_out: dict[str, None] = {}
    for finding in _unmeasured(context.survey):
        if scope.holds(finding.path) or paths.home(finding.path) in scope.lineage:
            left_out[finding.path] = None
    if left_out:
        yield Total(HEALTHY, f"Could not measure {some(list(left_out))}.")


def _bytes_of(survey: Survey, path: str) -> int | None:
    document = survey.documents_and_linked.get(path)
    if document and document.text.startswith(_LFS_POINTER):
        stated = _LFS_SIZE.search(document.text)
        return int(stated[1]) if stated else None
    return survey.repository.size(path)


def _imports_of(survey: Survey, path: str) -> list[str]:
    """What `@` may reach from a file that cannot be parsed, and nothing else has measured."""
    repository = survey.repository
    reached = [path]
    for source in reached:
        text = (repository.read_if_present(source) or b"").decode(errors="replace")
        for written in dict.fromkeys(_MENTION.findall(text)):
            target = paths.follow(paths.parent(source), written.rstrip(".,:;?!)]}"))
            if target and repository.is_file(target) and target not in (*reached, *survey.files):
                reached.append(target)
    return reached[1:]


def _unmeasured_links(survey: Survey) -> Iterator[Finding]:
    """Otherwise a linked document could escape its budget by growing until it cannot be read."""
    notes = gathered(survey, lambda notes: notes.unreadable_links)
    causes = {fault.path: fault.cause for fault, _ in notes}
    for path, linked in survey.linked.items():
        if linked.document.text.startswith(_LFS_POINTER):
            causes[path] = "is a Git LFS pointer"
    for fault, _ in faults(survey, "unreadable"):
        causes.pop(fault.path, None)
    for path, cause in causes.items():
        size = _bytes_of(survey, path) or 0
        use = BudgetUse.at(path, survey.config, "on_demand", size // _BYTES_FOR_A_TOKEN)
        if use.severity:
            yield Finding(
                use.severity,
                path,
                WHOLE_FILE,
                f"{path} {cause}; the context sends agents to its {size:,} bytes",
                f"Split it into text files, or list it under {survey.config.where('exclude')}.",
                cause=path,
            )


def _unmeasured(survey: Survey) -> Iterator[Finding]:
    advice = f"Fix the file, or list it under {survey.config.where('exclude')}."
    not_fetched: dict[str, tuple[str, ...]] = {}
    for fault, agents in faults(survey, "unreadable"):
        if fault.cause == NOT_FETCHED:
            not_fetched[fault.path] = agents
            continue
        message = f"{fault.path} {fault.cause}"
        way_out = advice
        if fault.cause.endswith(HAS_UNSTAGED_CHANGES):
            way_out = "Stage the changes with `git add`, or set them aside with `git stash -k`."
        yield Finding(
            ERROR,
            fault.path,
            Anchor(fault.line),
            message,
            way_out,
            agents=agents,
            cause=fault.path,
        )
    if not_fetched:
        yield _incomplete_clone(not_fetched)
    yield from _unmeasured_links(survey)
    for path, document in survey.documents.items():
        agents = survey.agents_loading(path)
        if document.text.startswith(_LFS_POINTER):
            message = f"{path} is a Git LFS pointer, not the text that it stands for"
            way_out = "Keep context files out of Git LFS, or run `git lfs pull` before the check."
            yield Finding(ERROR, path, 1, message, way_out, agents=agents)
        elif document.text.startswith("---") and document.frontmatter.status == "past-limit":
            frontmatter = document.frontmatter
            message = f"the frontmatter of {path} is past a limit: {frontmatter.problem}"
            yield Finding(ERROR, path, frontmatter.problem_line, message, advice, agents=agents)


def _incomplete_clone(agents_by_file: dict[str, tuple[str, ...]]) -> Finding:
    """One finding for all the files that a partial clone lacks."""
    files = sorted(agents_by_file)
    agents = dict.fromkeys(chain.from_iterable(agents_by_file.values()))
    message = f"{files[0]} {NOT_FETCHED}"
    if len(files) > 1:
        message = f"{some(files)} are {NOT_FETCHED.removeprefix('is ')}"
    advice = (
        "Have Git fetch what is missing with `git sparse-checkout disable`, or clone without "
        "--filter. The GitHub Action fetches these files by itself."
    )
    return Finding(ERROR, files[0], WHOLE_FILE, message, advice, agents=tuple(agents))


RULE = Rule(
    id="file-unreadable",
    summary="A context file cannot be measured.",
    default="error; warning for a linked document",
    documentation=DOCUMENTATION,
    check=check,
    size=SizeRule(UNMEASURED, totals=totals),
)
