"""What MVTT's config.yaml and its install manifest say about measuring and reporting."""

import re

from contextcap.config import Budget
from contextcap.errors import UnreadableFile
from contextcap.mvtt import layout
from contextcap.mvtt.model import Preferences
from contextcap.mvtt.reader import Reader
from contextcap.mvtt.yaml_nodes import Node
from contextcap.text.data_files import MalformedData, parse_json

DEFAULT_THRESHOLDS = {
    "total": (12_000, 25_000),
    "single_file": (3_000, 6_000),
    "project_context": (4_000, 8_000),
    "shared_knowledge": (6_000, 12_000),
    "change_artifacts": (3_000, 8_000),
}
SETTING = "preferences.context_thresholds"

_LEVELS = ("healthy", "borderline")
_WHOLE_NUMBER = r"[0-9]{1,15}|[0-9]{1,3}(?:[_,][0-9]{3}){1,4}"


def read_preferences(reader: Reader) -> Preferences:
    preferences = reader.optional_mapping(reader.path(layout.CONFIG)).get("preferences")
    written = _known(reader, preferences.get("context_thresholds"), SETTING, *DEFAULT_THRESHOLDS)
    thresholds = {key: Budget(*limits) for key, limits in DEFAULT_THRESHOLDS.items()}
    thresholds |= {key: _threshold(reader, key, node) for key, node in written.items()}
    is_chinese = preferences.get("interaction_language").text.lower() in ("zh-cn", "zh_cn")
    has_emojis = not preferences.get("output").get("no_emojis").is_true
    return Preferences("zh-CN" if is_chinese else "en-US", has_emojis, thresholds)


def _known(reader: Reader, node: Node, name: str, *keys: str) -> dict[str, Node]:
    path = reader.path(layout.CONFIG)
    if node.value and not node.pairs:
        reader.warn("not-a-mapping", path, node.line, key=name, choices=list(keys))
    for key, child in node.pairs.items():
        if key not in keys:
            reader.warn("unknown-key", path, child.line, key=f"{name}.{key}", choices=list(keys))
    return {key: child for key, child in node.pairs.items() if key in keys and child.value}


def _threshold(reader: Reader, key: str, node: Node) -> Budget:
    path, name = reader.path(layout.CONFIG), f"{SETTING}.{key}"
    limits = dict(zip(_LEVELS, DEFAULT_THRESHOLDS[key], strict=True))
    written = _known(reader, node, name, *_LEVELS)
    for level, number in written.items():
        if re.fullmatch(_WHOLE_NUMBER, number.text):
            limits[level] = int(number.text.replace(",", ""))
        else:
            reader.warn("not-a-number", path, number.line, key=f"{name}.{level}")
    healthy, borderline = limits.values()
    if healthy > borderline and "healthy" in written:
        reader.warn("limits-crossed", path, node.line, key=name)
    return Budget(min(healthy, borderline), borderline)


def read_version(reader: Reader) -> str | None:
    path = reader.path(layout.INSTALL_MANIFEST)
    if not reader.repository.exists(path):
        return None
    try:
        manifest = parse_json(reader.library.open(path).text)
    except MalformedData as error:
        reader.warn("unparseable", path, error.line, problem=str(error))
        return None
    except UnreadableFile as error:
        reader.warn("unparseable", path, 1, problem=f"it {error}")
        return None
    version = manifest.get("mvtt_version") if isinstance(manifest, dict) else None
    return str(version) if isinstance(version, str | int | float) else None


def release(version: str | None) -> tuple[int, int] | None:
    """The major and minor numbers."""
    found = re.match(r"v?([0-9]{1,6})(?:\.([0-9]{1,6}))?", version or "")
    return (int(found[1]), int(found[2] or 0)) if found else None
