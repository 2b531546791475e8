"""A check of the files as the editor has them: findings, edits and token counts."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec, TextDocument

from contextcap.agents.survey import Survey
from contextcap.commands.check import judge
from contextcap.commands.surveying import surveyed
from contextcap.documents import Document, Library
from contextcap.documents.markdown.sections import sections
from contextcap.documents.text import decode
from contextcap.errors import ContextcapError, UnreadableFile
from contextcap.gate.options import Options
from contextcap.repo import Location, Repository
from contextcap.repo.tracking import Tracking
from contextcap.results.check import Finding, Fix
from contextcap.rules import startup_budget
from contextcap.rules.rule import ERROR, NOTE, WARNING
from contextcap.shrink.fit import as_result, make_plan
from contextcap.shrink.fit.activity import Activity
from contextcap.shrink.fit.limits import SIZE_RULES, Goal
from contextcap.wording import counted, listed, printable

_BOM = "\ufeff"
_SEVERITIES = {
    ERROR: types.DiagnosticSeverity.Error,
    WARNING: types.DiagnosticSeverity.Warning,
    NOTE: types.DiagnosticSeverity.Information,
}


class Fitting(NamedTuple):
    """A plan of `fit`."""

    edit: types.WorkspaceEdit | None
    summary: str
    """What it does, or why there is no edit."""


class Check:
    """One repository's check, in the protocol's types."""

    def __init__(
        self, location: Location, buffers: Mapping[str, TextDocument], codec: PositionCodec
    ) -> None:
        """`buffers` are the open files, by path. Raises ContextcapError."""
        self._location = location
        self._texts = {path: buffer.source for path, buffer in buffers.items()}
        self._uris = {path: buffer.uri for path, buffer in buffers.items()}
        self._versions = {path: buffer.version for path, buffer in buffers.items()}
        self._codec = codec
        with surveyed(location, Options(), _unsaved_view(location, self._texts)) as survey:
            self._result = judge(location, survey, Options())
        self._fittings: dict[bool, Fitting] = {}

    def is_current(self) -> bool:
        """Whether the files on disk are still as the check found them."""
        then = self._result.survey.repository.observer
        try:
            now = _unsaved_view(self._location, self._texts).observer
            return now.confirms(then.dependencies(), then.listing())
        except ContextcapError:
            return False

    def diagnostics(self, path: str) -> list[types.Diagnostic]:
        return [self._diagnostic(finding) for finding in self._findings_in(path)]

    def fixes(self, path: str, selection: types.Range) -> list[types.CodeAction]:
        actions = []
        for finding in self._findings_at(path, selection):
            if finding.fix:
                action = types.CodeAction(
                    title=printable(finding.fix.description),
                    kind=types.CodeActionKind.QuickFix,
                    diagnostics=[self._diagnostic(finding)],
                    is_preferred=True,
                    edit=self._edit(finding.fix),
                )
                actions.append(action)
        return actions

    def fit_action(self, path: str, selection: types.Range) -> types.CodeAction | None:
        """Offers `fit`. Its edit is slow to plan, so `data` holds the arguments for later."""
        findings = [one for one in self._findings_at(path, selection) if self._can_fit(one)]
        if not findings:
            return None
        # Plain `fit` leaves the warnings about single files.
        is_strict = all(one.severity != ERROR and one.rule in SIZE_RULES for one in findings)
        return types.CodeAction(
            title=f"Apply the plan of contextcap fit{' --strict' if is_strict else ''}",
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[self._diagnostic(finding) for finding in findings],
            data={"uri": self._uri(path), "strict": is_strict},
        )

    def _can_fit(self, finding: Finding) -> bool:
        if finding.rule not in SIZE_RULES:
            return finding.rule == startup_budget.RULE.id
        file = self._result.survey.files.get(finding.path)
        return file is not None and (finding.severity == ERROR or bool(file.at_startup))

    def fitting(self, is_strict: bool) -> Fitting:
        if is_strict not in self._fittings:
            try:
                self._fittings[is_strict] = self._fit(Goal(is_strict=is_strict))
            except ContextcapError as error:
                self._fittings[is_strict] = Fitting(None, str(error))
        return self._fittings[is_strict]

    def _fit(self, goal: Goal) -> Fitting:
        survey = self._result.survey
        activity = Activity(survey, self._location.git, [])
        plan = make_plan(survey, goal, Tracking(self._location), activity)
        result = as_result(plan)
        if result.faults:
            return Fitting(None, f"the plan is not safe: {result.faults[0]}")
        if not result.steps:
            return Fitting(None, "nothing can be moved. Run `contextcap fit` to see why")
        files = plan.preview.edits.files
        changes: list[types.CreateFile | types.TextDocumentEdit] = []
        # New files first: if the editor stops halfway, no text has left its old place.
        for path in sorted(files, key=survey.repository.is_file):
            uri = self._uri(path)
            if not survey.repository.is_file(path):
                changes.append(types.CreateFile(uri))
            document = types.OptionalVersionedTextDocumentIdentifier(uri, self._versions.get(path))
            changes.append(types.TextDocumentEdit(document, list(self._rewrite(path, files[path]))))
        summary = f"the plan changes {listed(result.files)}"
        if result.unmet:
            summary += ". Some limits are still exceeded"
        return Fitting(types.WorkspaceEdit(document_changes=changes), summary)

    def _rewrite(self, path: str, content: bytes) -> Iterator[types.TextEdit]:
        """Only the lines that differ, so that the editor keeps its cursor and marks."""
        before = decode(self._result.survey.repository.read_if_present(path) or b"")
        after = decode(content)
        old, new = (StringIO(decoded.text).readlines() for decoded in (before, after))

        def start_of(index: int) -> types.Position:
            if index == len(old) and old and not old[-1].endswith("\n"):
                return self._position(path, index, None)
            return self._position(path, index + 1, 1)

        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                text = "".join(new[new_start:new_end]).replace("\n", after.newline)
                yield types.TextEdit(types.Range(start_of(start), start_of(end)), text)

    def hints(self, path: str, selection: types.Range) -> list[types.InlayHint]:
        hints = []
        for cost in _costs(self._result.survey, path):
            if selection.start.line <= cost.line - 1 <= selection.end.line:
                position = self._position(path, cost.line, cost.column)
                label = counted(cost.tokens, "token")
                hints.append(types.InlayHint(position, label, padding_left=True))
        return hints

    def _findings_in(self, path: str) -> list[Finding]:
        return [finding for finding in self._result.findings if finding.path == path]

    def _findings_at(self, path: str, selection: types.Range) -> list[Finding]:
        lines = range(selection.start.line + 1, selection.end.line + 2)
        return [finding for finding in self._findings_in(path) if finding.line in lines]

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        related = []
        for other in finding.related:
            place = types.Location(self._uri(other.path), self._range(other.path, other.line))
            related.append(types.DiagnosticRelatedInformation(place, printable(other.message)))
        return types.Diagnostic(
            range=self._range(finding.path, finding.line, finding.columns),
            message=f"{printable(finding.message)}\n{printable(finding.help)}",
            severity=_SEVERITIES[finding.severity],
            code=finding.rule,
            source="contextcap",
            related_information=related,
        )

    def _edit(self, fix: Fix) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for edit in fix.edits:
            start = self._position(edit.path, edit.line, edit.column)
            end = self._position(edit.path, edit.end_line, edit.end_column)
            text_edit = types.TextEdit(types.Range(start, end), edit.text)
            changes.setdefault(self._uri(edit.path), []).append(text_edit)
        return types.WorkspaceEdit(changes=changes)

    def _uri(self, path: str) -> str:
        """An open file keeps the name that the editor knows it by, which may be a link's."""
        return self._uris.get(path) or Path(self._location.on_disk(path)).as_uri()

    def _range(self, path: str, line: int, columns: tuple[int, int] | None = None) -> types.Range:
        first, after_last = columns or (1, None)
        start = self._position(path, line, first)
        return types.Range(start, self._position(path, line, after_last))

    def _position(self, path: str, line: int, column: int | None) -> types.Position:
        """With no column, the end of the line. Most editors count UTF-16 units, not characters."""
        document = self._result.survey.library.find(path)
        text = document.excerpt(line, line) if document else ""
        if column is not None:
            text = text[: column - 1]
        # Our columns start after a byte order mark. Some editors keep it in their text.
        if line == 1 and self._texts.get(path, "").startswith(_BOM):
            text = _BOM + text
        return types.Position(line - 1, self._codec.client_num_units(text))


def _unsaved_view(location: Location, texts: Mapping[str, str]) -> Repository:
    """The work tree with the editor's `texts` in place of the files on disk."""
    view = location.work_tree()
    changes = {}
    for path, text in texts.items():
        if not view.exists(path) and (view.is_unlisted_on_disk(path) or view.is_ignored(path)):
            continue  # No check counts it.
        data = text.encode("utf-8", "replace")
        if not _is_unchanged(view.read_if_present(path), data):
            changes[path] = data
    return view.edited(changes)


def _is_unchanged(saved: bytes | None, unsaved: bytes) -> bool:
    """An unchanged file is checked as it is saved, since only its bytes show a wrong encoding."""
    try:
        return saved is not None and decode(saved).text == decode(unsaved).text
    except UnreadableFile:
        return False


class _Cost(NamedTuple):
    line: int
    tokens: int
    column: int | None = None
    """Where the hint stands. None for the end of the line."""


def _costs(survey: Survey, path: str) -> list[_Cost]:
    document = survey.documents.get(path)
    if document is None:
        return []
    return [*_section_costs(survey.library, document), *_import_costs(survey, path)]


def _section_costs(library: Library, document: Document) -> list[_Cost]:
    """Each section with its subsections."""
    titled = [section for section in sections(document.tree) if section.level]
    found = []
    for index, section in enumerate(titled):
        last_line = section.last_line
        for later in titled[index + 1 :]:
            if later.level <= section.level:
                break
            last_line = later.last_line
        tokens = library.count(document.excerpt(section.first_line, last_line))
        found.append(_Cost(section.first_line, tokens))
    return found


def _import_costs(survey: Survey, path: str) -> list[_Cost]:
    """Each import with all that it imports in turn, for the agent that loads most of it."""
    by_place: dict[tuple[int, int], int] = {}
    for agent in survey.agents:
        for reference in agent.notes.references:
            if reference.source != path or reference.outcome != "loaded":
                continue
            tokens = 0
            for item in agent.every_item:
                if item.is_text and reference.target in (item.path, *item.chain):
                    tokens += item.tokens
            mention = reference.mention
            place = (mention.line, mention.column + len(mention.written) + 1)
            by_place[place] = max(tokens, by_place.get(place, 0))
    return [_Cost(line, tokens, column) for (line, column), tokens in by_place.items()]
