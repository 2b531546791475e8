"""Fits the weights by which `fit` expects a maintainer's objections, and measures them.

Usage: python benchmarks/objections.py CLONES [--write], after `pip install scikit-learn`.

CLONES holds a clone named OWNER+NAME for each row of objections.tsv. A row gives a file at a
commit, and a model's label for each heading's line: G (glad to move it), O (would not object),
S (should stay), or K and the lines that should stay if the rest leaves.
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
import textwrap
from collections import defaultdict
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from contextcap.commands.surveying import surveyed
from contextcap.gate.options import Options
from contextcap.repo import locate
from contextcap.repo.tracking import Tracking
from contextcap.shrink.fit import objections
from contextcap.shrink.fit.sections import outline
from contextcap.shrink.fit.sources import Sources

# A word that fewer repositories use says more about them than about instructions.
FEWEST_REPOSITORIES = {"title": 3, "under": 6, "first": 6, "word": 8}
SMALLEST_WEIGHT = 0.12


def source_of(row, clones):
    show = ["git", "-C", clones / row["origin"].replace("/", "+"), "show"]
    data = subprocess.check_output([*show, f"{row['commit']}:{row['path']}"])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "CLAUDE.md").write_bytes(data)
        location = locate(folder)
        with surveyed(location, Options(no_cache=True)) as survey:
            return Sources(survey, (), Tracking(location))["CLAUDE.md"]


def examples(row, source):
    """The question, the features and the answer of each section and statement."""
    labels = {int(line): rest for line, *rest in re.findall(r"(\d+)([GOKS])(\S*)", row["labels"])}
    for section in outline(source):
        label, kept = labels.get(section.lines.start, ("", ""))
        statements = list(objections.of_statements(source, section))
        if label and statements:
            yield "section", objections.of_section(source, section), label == "S"
        spans = re.findall(r"(\d+)-?(\d*)", kept)
        lines = {n for first, last in spans for n in range(int(first), int(last or first) + 1)}
        for statement, features in statements if label in ("G", "O", "K") else ():
            yield "statement", features, not lines.isdisjoint(statement.block.lines)


def common_features(rows):
    users = defaultdict(set)
    for origin, features, _ in rows:
        for name in features:
            users[name].add(origin)
    fewest = {name: FEWEST_REPOSITORIES.get(name.partition(":")[0], 0) for name in users}
    return {name for name in users if len(users[name]) >= fewest[name]}


def fitted(question, rows):
    common = common_features(rows)
    origins, every, answers = zip(*rows, strict=True)
    vectorizer = DictVectorizer()
    kept = [{name: float(one[name]) for name in common & one.keys()} for one in every]
    table = vectorizer.fit_transform(kept)
    model = LogisticRegression(C=0.5, max_iter=1000)
    folds = {"groups": origins, "cv": GroupKFold(6), "method": "decision_function"}
    area = roc_auc_score(answers, cross_val_predict(model, table, answers, **folds))
    print(f"{len(rows):,} {question}s: AUC {area:.3f} on repositories that were left out")
    model.fit(table, answers)
    weights = dict(zip(vectorizer.feature_names_, model.coef_[0], strict=True))
    weights["base"] += model.intercept_[0]
    return {name: round(one, 2) for name, one in weights.items() if abs(one) >= SMALLEST_WEIGHT}


def main():
    by_question = defaultdict(list)
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            for question, features, answer in examples(row, source_of(row, Path(sys.argv[1]))):
                by_question[question].append((row["origin"], features, answer))
    weights = {question: fitted(question, rows) for question, rows in by_question.items()}
    if "--write" in sys.argv:
        text = json.dumps(weights, ensure_ascii=False, separators=(", ", ":"), sort_keys=True)
        text = textwrap.fill(text, 100, break_on_hyphens=False)
        Path(objections.__file__).with_suffix(".json").write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
