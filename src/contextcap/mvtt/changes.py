"""The artifacts of each change, and what session.yaml says about changes and past runs."""

from contextcap.config import Budget
from contextcap.mvtt import layout
from contextcap.mvtt.model import ARTIFACTS, Change, File, Group
from contextcap.mvtt.reader import Reader, Scale
from contextcap.mvtt.yaml_nodes import Node
from contextcap.text.data_files import MalformedData


def read_artifacts(
    reader: Reader, scale: Scale, session: Node, threshold: Budget
) -> tuple[Group, list[Change]]:
    """Every artifact, and the changes with the largest first."""
    top = reader.path(layout.ARTIFACTS)
    reader.note_if_ignored(top)
    if reader.repository.resolve(top).kind in ("outside", "submodule"):
        reader.note("not-text", top)
    everything = []
    by_change: dict[str, list[File]] = {}
    for path in reader.search(top):
        file = scale.weigh(path, ARTIFACTS)
        files = [file] if file else []
        everything += files
        name, slash, _ = path.removeprefix(f"{top}/").partition("/")
        if slash:
            by_change.setdefault(name, []).extend(files)
    active = _folders(session.get("active_change")) | _folders(session.get("active_epic"))
    recorded = {
        name: record.get("status").text
        for key in ("changes", "epics")
        for record in session.get(key).items
        for name in _folders(record)
    }
    changes = []
    for name, files in by_change.items():
        path, group, is_active = f"{top}/{name}", Group.of(files), name in active
        # The session decides, as it does for MVTT's cleanup, but it forgets older changes.
        is_done = not is_active and (recorded.get(name) or _planned(reader, path)) == "done"
        changes.append(
            Change(name, path, group, threshold.status(group.tokens), is_active, is_done)
        )
    return Group.of(everything), sorted(changes, key=lambda c: (-c.artifacts.tokens, c.name))


def _folders(record: Node) -> set[str]:
    """The names that a change's folder can have: its id, and the one in its plan's path."""
    plan = (record.get("plan_path").text or record.get("epic_path").text).replace("\\", "/")
    holder = plan.partition(f"{layout.ARTIFACTS}/")[2].partition("/")[0]
    return {record.get("id").text, holder} - {""}


def _planned(reader: Reader, folder: str) -> str:
    for name in ("plan.yaml", "epic.yaml"):
        try:
            return reader.mapping(f"{folder}/{name}").get("status").text
        except MalformedData:
            continue
    return ""


def read_runs(session: Node) -> dict[str, list[str]]:
    runs: dict[str, list[str]] = {}
    for run in [*session.get("skill_history").items, *session.get("history").items]:
        words = (run.get("skill").text or run.get("command").text).split()
        if words:
            runs.setdefault(words[0].lstrip("/"), []).append(run.get("completed_at").text)
    return runs
