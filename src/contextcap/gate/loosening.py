"""What a change does to the baseline and with inline comments to make the gate easier to pass."""

from collections import Counter
from collections.abc import Iterator

from contextcap.findings.model import Finding, is_worse
from contextcap.findings.phrases import some
from contextcap.findings.rule import Loosening
from contextcap.gate.baseline import BASELINE_FILE, Baseline, Entry, label, lacks_ceiling, stable
from contextcap.gate.novelty import identity_in_base
from contextcap.survey.comparison import Comparison
from contextcap.wording import counted


def comment_loosenings(
    before: list[Finding], after: list[Finding], comparison: Comparison
) -> Iterator[Loosening]:
    """From the findings that inline comments suppress in the base, and now."""
    known = Counter(stable(finding.identity) for finding in before)
    by_file: dict[str, list[str]] = {}
    for finding in after:
        identity = identity_in_base(finding.identity, comparison)
        known[identity] -= 1
        if known[identity] < 0 and not _was_ignored_in_whole_file(finding, comparison):
            by_file.setdefault(finding.path, []).append(finding.rule)
    for path, rules in by_file.items():
        hidden = f"{counted(len(rules), 'more finding')}: {some(sorted(set(rules)))}"
        yield Loosening(path, f"`contextcap: ignore` hides {hidden}")


def _was_ignored_in_whole_file(finding: Finding, comparison: Comparison) -> bool:
    old = comparison.base.library.find(comparison.renames.get(finding.path, finding.path))
    return old is not None and old.suppresses(finding.rule, 0)  # Only `ignore-file` covers line 0.


def baseline_loosenings(
    before: Baseline | None, after: Baseline | None, comparison: Comparison
) -> Iterator[Loosening]:
    if after is None:
        return
    before = before or Baseline(after.tokenizer, {})
    added: list[str] = []
    raised: list[str] = []
    for identity, entry in after.entries.items():
        old = before.entries.get(identity_in_base(identity, comparison))
        old = old or before.entries.get(identity)
        if old is None or entry.times > old.times or is_worse(entry.severity, old.severity):
            added.append(label(identity))
        elif before.tokenizer == after.tokenizer and not lacks_ceiling(identity, old):
            raised += _raised_ceilings(label(identity), old, entry)

    if before.tokenizer != after.tokenizer:
        yield Loosening(BASELINE_FILE, f"the baseline is recorded anew with {after.tokenizer}")
    if added:
        findings = counted(len(added), "more finding")
        yield Loosening(BASELINE_FILE, f"the baseline accepts {findings}: {some(added)}")
    if raised:
        ceilings = counted(len(raised), "ceiling")
        yield Loosening(BASELINE_FILE, f"the baseline raises {ceilings}: {some(raised)}")


def _raised_ceilings(name: str, old: Entry, new: Entry) -> Iterator[str]:
    for measure, ceiling in new.ceilings.items():
        old_ceiling = old.ceilings.get(measure, 0)
        if ceiling > old_ceiling:
            yield f"{name} from {old_ceiling:,} to {ceiling:,} ({measure})"
