import pytest

from support import skill

DEFINITIONS = {
    "a.py": "def {}(order):\n    return order.total\n",
    "b.py": "class Shop:\n    async def {}(self):\n        return 1\n",
    "c.py": "{}: int = 3\nOTHER = 4\n",
    "a.ts": "export function {}(order: Order): number {{\n  return order.total\n}}\n",
    "b.ts": "export const {} = (order) => {{\n  return order.total\n}}\n",
    "c.tsx": "export interface {} extends Base {{\n  total: number\n}}\n",
    "d.ts": "class Shop {{\n  async {}(order: Order): Promise<void> {{\n    pay()\n  }}\n}}\n",
    "a.go": "func (s *Shop) {}(order Order) int {{\n\treturn order.Total\n}}\n",
    "b.go": "type {} struct {{\n\tTotal int\n}}\n",
    "c.go": "const (\n\t{} = iota\n\tOther\n)\n",
    "a.rs": "pub fn {}<T>(order: T) -> u32 {{\n    1\n}}\n",
    "b.rs": "pub const {}: u32 = 3;\nconst OTHER: u32 = 4;\n",
    "A.java": "class A {{\n  public static int {}(Order order) {{\n    return 1;\n  }}\n}}\n",
    "A.cs": "class A\n{{\n  public int {}(Order order)\n  {{\n    return 1;\n  }}\n}}\n",
    "a.c": "static int {}(struct order *order)\n{{\n  return 1;\n}}\n",
    "a.h": "#define {} 3\n#define OTHER 4\n",
    "a.rb": "def self.{}(order)\n  order.total\nend\n",
    "a.php": "<?php\nfunction {}($order) {{\n  return 1;\n}}\n",
    "a.kt": "fun {}(order: Order): Int {{\n  return 1\n}}\n",
    "a.swift": "func {}(order: Order) -> Int {{\n  return 1\n}}\n",
}
PRICE = DEFINITIONS["a.ts"].format("priceOrder")
TEXT = "Prices come from `priceOrder()`.\n"


def after(repo, before, change, *flags):
    repo.write(before).commit()
    repo.write(change).git("add", "-A")
    findings = repo.check("--select", "name-missing", *(flags or ["--staged"]))["findings"]
    return [finding["message"] for finding in findings]


@pytest.mark.parametrize(("path", "code"), DEFINITIONS.items(), ids=list(DEFINITIONS))
def test_a_rename_has_the_new_name_as_its_fix(repo, path, code):
    before = {"AGENTS.md": "Use `PriceOrder`, and `shop.PriceOrder()`.\n"}
    before[path] = code.format("PriceOrder")
    messages = after(repo, before, {path: code.format("QuoteOrder")})
    assert messages == [f"this change renames `PriceOrder` to `QuoteOrder` ({path})"]
    repo.run("check", "--staged", "--fix")
    assert repo.read("AGENTS.md") == "Use `QuoteOrder`, and `shop.QuoteOrder()`.\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_code_as_windows_saves_it(repo, encoding):
    old = PRICE.replace("\n", "\r\n")
    new = old.replace("price", "quote")
    before = {"AGENTS.md": TEXT, "a.ts": old.encode(encoding)}
    (message,) = after(repo, before, {"a.ts": new.encode(encoding)})
    assert "to `quoteOrder`" in message


def test_another_function_in_its_place_is_no_rename(repo):
    other = "export function shipOrder(order: Order): number {\n  return post(order)\n}\n"
    assert after(repo, {"AGENTS.md": TEXT, "a.ts": PRICE}, {"a.ts": other}) == [
        "this change removes `priceOrder` from a.ts, and this line still names it"
    ]


@pytest.mark.parametrize(
    ("rest", "count"),
    [
        ({"b.ts": "priceOrder(order)\n"}, 0),
        ({"jobs.yaml": "handler: priceOrder\n"}, 0),
        ({"b.ts": "// priceOrder was here\n", "CHANGELOG.md": "Drop priceOrder\n"}, 1),
        ({"b.ts": "repriceOrder(priceOrders)\n"}, 1),
    ],
)
def test_a_use_outside_prose_keeps_a_name_alive(repo, rest, count):
    assert len(after(repo, {"AGENTS.md": TEXT, "a.ts": PRICE} | rest, {"a.ts": ""})) == count


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Call `run` with `config`.\n", "function run() {}\nconst config = 1\n"),
        ("Never call `useEffect()`.\n", "import { useEffect } from 'react'\nuseEffect(() => {\n"),
        ("Never use `NextPage`.\n", "import {\n  type NextPage,\n} from 'next'\n"),
        ("Never use `NextPage`.\n", "const page: NextPage = {\n}\n"),
        ("`Collator` is slow.\n", "const stub = {\n  Collator: FakeCollator,\n}\n"),
        ("Raise `HttpError`.\n", "raise HttpError(status, reason)\n"),
        ("It logs `Call <tool_name>`.\n", 'log("tool_name", 1)\n'),
        ("Name it `orderId`.\n", "function f() {\n  const orderId = 1\n}\n"),
        ("Prices come from priceOrder.\n<!-- `priceOrder` -->\n", PRICE),
    ],
)
def test_what_is_no_name_of_this_repository(repo, text, code):
    assert after(repo, {"AGENTS.md": text, "a.ts": code}, {"a.ts": ""}) == []


def test_a_line_that_the_change_writes_is_not_reported(repo):
    change = {"a.ts": "", "AGENTS.md": "Do not use `priceOrder()`; it was removed.\n"}
    assert after(repo, {"AGENTS.md": TEXT, "a.ts": PRICE}, change) == []


def test_a_definition_that_moves_is_not_gone(repo):
    assert after(repo, {"AGENTS.md": TEXT, "a.ts": PRICE}, {"a.ts": "", "b.ts": PRICE}) == []


def test_a_base_sees_an_edit_that_is_not_staged(repo):
    repo.write({"AGENTS.md": TEXT, "a.ts": PRICE}).commit()
    repo.write({"a.ts": ""})
    assert repo.findings() == []
    assert repo.findings("--base", "HEAD") == [("name-missing", "warning", "AGENTS.md", 1)]


def test_the_cache_never_answers_for_another_change(repo):
    found = [("name-missing", "warning", "AGENTS.md", 1)]
    repo.write({"AGENTS.md": TEXT, "a.ts": PRICE, "b.ts": "", "c.ts": ""}).commit()
    for change, expected in [
        ({"c.ts": "1"}, []),
        ({"a.ts": ""}, found),
        ({"b.ts": "priceOrder()"}, []),
        ({"b.ts": "other()"}, found),
    ]:
        repo.write(change).git("add", "-A")
        assert repo.findings("--staged") == repo.findings("--staged") == expected
    repo.commit()
    assert repo.findings("--staged") == []


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Use `{}` first.", ".claude/skills/db-seed", ".claude/skills/db-fill"),
        ("Use the `{}` skill.", ".claude/skills/seed", ".claude/skills/fill"),
        ("Run /{} first.", ".claude/skills/seed", ".claude/skills/fill"),
    ],
)
def test_a_renamed_skill(repo, text, old, new):
    old_name, new_name = old.rpartition("/")[2], new.rpartition("/")[2]
    repo.write({"CLAUDE.md": text.format(old_name), f"{old}/SKILL.md": skill("x")}).commit()
    repo.git("mv", old, new)
    repo.run("check", "--staged", "--fix", "--select", "name-missing")
    assert repo.read("CLAUDE.md") == text.format(new_name)


def test_a_subagent_goes_by_its_frontmatter(repo):
    path = ".claude/agents/code-checker.md"
    before = {"CLAUDE.md": "Ask `code-checker`.\n", path: skill("code-checker")}
    assert after(repo, before, {path: skill("reviewer")}) == [
        f"this change renames `code-checker` to `reviewer` ({path})"
    ]


@pytest.mark.parametrize("flag", ["--staged", "--history"])
def test_a_skill_that_now_comes_from_elsewhere(repo, flag):
    skills = {f".claude/skills/{name}/SKILL.md": skill(name) for name in ("db-seed", "db-drop")}
    text = "Run /db-seed, then /db-drop.\n"
    repo.write(skills | {"CLAUDE.md": text, ".claude/rules/r.md": "Try /db-seed.\n"}).commit()
    repo.git("rm", "-rq", ".claude/skills")
    repo.write({"CLAUDE.md": f"{text}\nThe shared pack installs /db-seed.\n"}).git("add", ".")
    if flag == "--history":
        repo.commit()
    (finding,) = repo.check("--select", "name-missing", flag)["findings"]
    assert "`db-drop`" in finding["message"]


@pytest.mark.parametrize(
    ("text", "count"),
    [("Import `fs-fixture`.", 0), ("Use the `fs-fixture` skill.", 1), ("Run /fs-fixture.", 1)],
)
def test_a_library_outlives_the_skill_that_is_named_after_it(repo, text, count):
    files = {"CLAUDE.md": text, "package.json": '{"dependencies": {"fs-fixture": "catalog:"}}'}
    repo.write(files | {".claude/skills/fs-fixture/SKILL.md": skill("fs-fixture")}).commit()
    repo.git("rm", "-rq", ".claude")
    assert len(repo.findings("--staged")) == count


@pytest.mark.parametrize(
    ("code", "count"), [("api_client = Client()\n", 0), ("async def api_client():\n    ...\n", 1)]
)
def test_a_sample_defines_its_own_name_or_quotes_the_code(repo, code, count):
    text = "Ask for `api_client`:\n\n```python\nasync def api_client():\n    yield 1\n```\n"
    assert len(after(repo, {"AGENTS.md": text, "a.py": code}, {"a.py": ""})) == count


def test_an_alias_defines_nothing(repo):
    before = {"AGENTS.md": "`Intl.Collator` is slow.\n", "a.ts": "const Collator = Intl.Collator\n"}
    assert after(repo, before, {"a.ts": ""}) == []


@pytest.mark.parametrize(
    ("text", "path", "code"),
    [
        ("Set `SHOP_TOKEN`.", "a.py", 'token = os.environ["SHOP_TOKEN"]'),
        ("Set `SHOP_TOKEN`.", "a.ts", "connect(process.env.SHOP_TOKEN)"),
        ("```sh\nshop sync --dry-run\n```", "a.go", 'cmd.Flags().Bool("dry-run", false, "")'),
        ("Pass `--dry-run`.", "a.py", 'parser.add_argument(\n    "--dry-run",\n)'),
        ("Pass `--dry-run`.", "a.rs", "    pub dry_run: bool,"),
        ("Raise `export.max_rows`.", "a.go", 'const key = "export.max_rows"'),
        ("- **priceOrder**: totals", "a.ts", PRICE),
        ("It gives a `Vec<Order>`.", "a.rs", "pub struct Order {"),
        ("Call `Shop.priceOrder()`.", "a.ts", PRICE),
    ],
)
def test_flags_settings_and_names_without_backticks(repo, text, path, code):
    assert len(after(repo, {"AGENTS.md": text, path: code}, {path: ""})) == 1


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Pass `--dry-run`.", 'flag("--dry-run")', "dry_run = flag()"),
        ("Push with `--force-with-lease`.", 'run("git push --force-with-lease")', ""),
        ("Push with `--force-with-lease`.", 'run([\n  "git",\n  "--force-with-lease",\n])', ""),
        ("```sh\necho $PR_NUMBER\n```", "PR_NUMBER = 1", ""),
    ],
)
def test_a_flag_that_lives_on_or_was_never_ours(repo, text, old, new):
    assert after(repo, {"AGENTS.md": text, "a.py": old}, {"a.py": new}) == []


@pytest.mark.parametrize("flag", ["--staged", "--history"])
def test_a_name_that_leaves_the_file_that_its_line_gives(repo, flag):
    repo.write({"AGENTS.md": "See `priceOrder()` in `a.ts`.\n", "a.ts": PRICE}).commit()
    repo.write({"a.ts": "", "b.ts": PRICE}).git("add", ".")
    if flag == "--history":
        repo.commit()
    (finding,) = repo.check(flag)["findings"]
    assert "`priceOrder` from a.ts" in finding["message"]


@pytest.mark.parametrize("flag", ["--staged", "--history"])
@pytest.mark.parametrize(("code", "count"), [("", 1), ("npx jest\n", 0)])
def test_a_dependency_that_is_dropped(repo, flag, code, count):
    files = {"AGENTS.md": "Tests use Jest.\n", "yarn.lock": "jest@29\n", "ci.sh": code}
    repo.write(files | {"package.json": '{"devDependencies": {"jest": "29"}}'}).commit()
    repo.write({"package.json": '{"devDependencies": {"vitest": "3"}}'}).git("add", ".")
    if flag == "--history":
        repo.commit()
    assert repo.findings(flag) == [("name-missing", "warning", "AGENTS.md", 1)] * count


def test_a_runtime_or_a_version_that_is_no_longer_pinned_is_not_gone(repo):
    before = {"AGENTS.md": "It runs on Node. Bump the version.\n"}
    before["package.json"] = '{"version": "1.0.0", "engines": {"node": "20"}}'
    assert after(repo, before, {"package.json": "{}"}) == []


@pytest.mark.parametrize(("written", "count"), [("pg_query_go", 1), ("pg_query.go", 0)])
def test_a_file_with_the_letters_of_a_dependency_is_not_that(repo, written, count):
    before = {"AGENTS.md": f"See {written}.\n", "go.mod": "require x.org/pg_query_go v1.0.0\n"}
    assert len(after(repo, before, {"go.mod": "module shop\n"})) == count


@pytest.mark.parametrize(("files", "count"), [("a", 1), ("ab", 1), ("abc", 0)])
def test_a_sample_does_not_quote_a_definition_that_many_files_had(repo, files, count):
    code = "class MyPlugin(Plugin):\n    pass\n"
    before = {f"{name}.py": code for name in files}
    text = f"Write `MyPlugin`:\n\n```python\n{code}```\n"
    assert len(after(repo, {"AGENTS.md": text, **before}, dict.fromkeys(before, ""))) == count


@pytest.mark.parametrize(("words", "count"), [("private static var", 1), ("var", 0)])
def test_a_property_is_a_name_and_a_local_variable_is_not(repo, words, count):
    before = {"AGENTS.md": "See `Shop.openCarts`.\n", "a.swift": f"  {words} openCarts = [1]\n"}
    assert len(after(repo, before, {"a.swift": ""})) == count


@pytest.mark.parametrize(("ignored", "count"), [("", 1), (".agents/\n", 0)])
def test_a_skill_that_git_now_ignores_is_not_gone(repo, ignored, count):
    path = ".agents/skills/ship-it/SKILL.md"
    repo.write({"AGENTS.md": "Use the `ship-it` skill.\n", path: skill("ship-it")}).commit()
    repo.git("rm", "-q", path)
    repo.write({".gitignore": ignored}).git("add", "-A")
    assert len(repo.findings("--staged", "--select", "name-missing")) == count
