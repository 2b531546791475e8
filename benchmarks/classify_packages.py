"""Unpacks the skills and instruction files of the packages in classify_packages.tsv.

Usage: python benchmarks/classify_packages.py FOLDER

Makes FOLDER/tuning and FOLDER/blind, each with one folder for each package. It needs npm and pip,
and neither installs nor runs anything from a package.
"""

import argparse
import csv
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path, PurePosixPath

NAMES = ("SKILL.md", "CLAUDE.md", "AGENTS.md")


def download(package, folder):
    name, version = package["name"], package["version"]
    if package["registry"] == "npm":
        command = [shutil.which("npm") or "npm", "pack", "--ignore-scripts", f"{name}@{version}"]
    else:
        flags = ["--no-deps", "--only-binary", ":all:", "--ignore-requires-python"]
        command = [sys.executable, "-m", "pip", "download", *flags, f"{name}=={version}"]
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        subprocess.run([*command, "--quiet"], cwd=folder, check=True)
    return next(folder.iterdir())


def members(archive):
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist() if name.endswith(NAMES)}
    with tarfile.open(archive) as tar:
        wanted = (member for member in tar if member.isfile() and member.name.endswith(NAMES))
        return {member.name: tar.extractfile(member).read() for member in wanted}


def unpack(archive, folder):
    """Packages repeat a skill for each agent and language, so only the topmost copy is kept."""
    files, skills = members(archive), set()
    for name in sorted(files, key=lambda name: (name.count("/"), name)):
        path = PurePosixPath(name)
        if path.name not in NAMES or not (folder / path).resolve().is_relative_to(folder):
            continue
        if path.name == "SKILL.md":
            if path.parent.name in skills:
                continue
            skills.add(path.parent.name)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(files[name])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    listing = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8")
    for package in csv.DictReader(listing.splitlines(), delimiter="\t"):
        name = package["name"].lstrip("@").replace("/", "-")
        unpack(download(package, folder / "archives" / name), folder / package["side"] / name)


if __name__ == "__main__":
    main()
