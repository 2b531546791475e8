"""Times the HTML report on a repository with many launch directories and as many skills.

python benchmarks/page.py [NUMBER]
"""

import argparse
import tempfile
from pathlib import Path

from speed import PROGRAMS, Program, measure
from speed_repositories import git


def fill(repository: Path, number: int) -> None:
    for index in range(number):
        skill = f"---\nname: s{index}\ndescription: Does task {index}.\n---\n\nRun step {index}.\n"
        files = {
            f"packages/p{index}/CLAUDE.md": f"Package {index} has its own tests.\n",
            f".claude/skills/s{index}/SKILL.md": skill,
        }
        for path, text in files.items():
            (repository / path).parent.mkdir(parents=True)
            (repository / path).write_text(text, "utf-8")
    git(repository, "init", "--quiet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("number", type=int, nargs="?", default=2000, help="of each")
    number = parser.parse_args().number
    with tempfile.TemporaryDirectory() as scratch:
        repository, page = Path(scratch) / "repository", Path(scratch) / "report.html"
        fill(repository, number)
        for arguments in (["check"], ["report", "--output", str(page)]):
            command = [str(PROGRAMS / "contextcap"), *arguments, "--no-cache"]
            program = Program(arguments[0], command)
            seconds, megabytes = measure(program, repository, is_processor_time=True)
            print(f"{arguments[0]}: {seconds:.1f} s of CPU, {megabytes:.0f} MB")
        print(f"{number:,} directories and skills: a page of {page.stat().st_size / 1000:,.0f} KB")


if __name__ == "__main__":
    main()
