"""One repository's check, in the terms of the Language Server Protocol."""

from collections.abc import Mapping
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from contextcap.commands.editing import check_unsaved, costs
from contextcap.findings.model import ERROR, NOTE, WARNING, Finding, Fix
from contextcap.reports.fixes import replacements
from contextcap.repository import Location
from contextcap.wording import counted, printable

_SEVERITIES = {
    ERROR: types.DiagnosticSeverity.Error,
    WARNING: types.DiagnosticSeverity.Warning,
    NOTE: types.DiagnosticSeverity.Information,
}


class Review:
    def __init__(
        self,
        location: Location,
        texts: Mapping[str, str],
        uris: Mapping[str, str],
        codec: PositionCodec,
    ) -> None:
        """`texts` and `uris` are those of the open files, by path. Raises ContextcapError."""
        self._location = location
        self._uris = uris
        self._codec = codec
        self._result = check_unsaved(location, texts)

    def diagnostics(self, path: str) -> list[types.Diagnostic]:
        return [self._diagnostic(finding) for finding in self._findings_in(path)]

    def actions(self, path: str, selection: types.Range) -> list[types.CodeAction]:
        actions = []
        for finding in self._findings_in(path):
            if finding.fix and selection.start.line <= finding.line - 1 <= selection.end.line:
                action = types.CodeAction(
                    title=printable(finding.fix.description),
                    kind=types.CodeActionKind.QuickFix,
                    diagnostics=[self._diagnostic(finding)],
                    is_preferred=True,
                    edit=self._edit(finding.fix),
                )
                actions.append(action)
        return actions

    def hints(self, path: str, selection: types.Range) -> list[types.InlayHint]:
        hints = []
        for cost in costs(self._result.survey, path):
            if selection.start.line <= cost.line - 1 <= selection.end.line:
                position = self._position(path, cost.line, cost.column)
                label = counted(cost.tokens, "token")
                hints.append(types.InlayHint(position, label, padding_left=True))
        return hints

    def _findings_in(self, path: str) -> list[Finding]:
        return [finding for finding in self._result.findings if finding.path == path]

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
        for edit in replacements(fix, self._result.survey):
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
        return types.Position(line - 1, self._codec.client_num_units(text))
