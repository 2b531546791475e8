import pytest

from contextcap.agents.claude.settings import MCP_FORMAT as CLAUDE
from contextcap.agents.codex.settings import MCP_FORMAT as CODEX
from contextcap.agents.copilot.settings import VS_CODE_FORMAT as VS_CODE
from contextcap.agents.gemini.settings import MCP_FORMAT as GEMINI
from contextcap.agents.mcp.config import read_endpoint
from contextcap.agents.mcp.launch import Launch
from contextcap.agents.mcp.secrets import Secrets


def test_ordinary_words_stay_in_definitions():
    secrets = Secrets([], [("MODE", "readonly"), ("POSTGRES_PASSWORD", "postgres"), ("N", "1")])
    text = "postgres_query is readonly, 1 time; login postgres"
    assert secrets.mask_definition([text]) == ["postgres_query is readonly, 1 time; login ***"]
    assert secrets.mask_message(text) == "postgres_query is readonly, 1 time; login ***"


def test_a_password_stays_in_a_name_only_if_the_config_has_that_word_in_the_open():
    names = ["postgres-query", "root-drop"]
    secrets = Secrets(["postgresql://postgres:postgres@db", "--password=root"], [])
    assert secrets.mask_names(names) == ["postgres-query", "***-drop"]


@pytest.mark.parametrize(
    ("name", "value", "stays"),
    [
        ("DB_PW", "correcthorsebattery", False),
        ("PIN", "Hunt3r2", False),
        ("PIN", "4821", False),
        ("X-Team", "acmeinternal", False),
        ("TEAM", "acme", False),
        ("DB_PASSWORD", "test", False),
        ("USE_AUTH", "true", True),
        ("REQUIRE_TOKEN", "False", True),
        ("TOKEN_TTL", "3600", True),
        ("LOG_LEVEL", "DEBUG", True),
        ("NODE_ENV", "production", True),
        ("Accept", "application/json", True),
    ],
)
def test_every_value_but_a_trivial_one_is_masked(name, value, stays):
    for secrets in (Secrets([], [(name, value)]), Secrets(["run", "-e", f"{name}={value}"], [])):
        assert secrets.mask_definition(f"is {value}.") == f"is {value if stays else '***'}."


@pytest.mark.parametrize(
    ("name", "value", "said", "stored"),
    [
        ("DATABASE_URL", "postgres://app:S3cretPw99@db/prod", "app S3cretPw99", "app ***"),
        ("DATABASE_URL", "pg://db/x?sslmode=require", "may require it", "may require it"),
        ("CONN", "Server=x;Pwd=hunter;", "hunter", "***"),
        ("HOOK", "https://h.invalid/Zm9vYmFyYmF6cXV4", "at Zm9vYmFyYmF6cXV4", "at ***"),
        ("DB_PW", "hunter", "hunter", "***"),
        ("SHELL", "/bin/bash", "runs /bin/bash", "runs /bin/bash"),
        ("GITHUB_EVENT_NAME", "pull_request", "a pull_request", "a pull_request"),
    ],
)
def test_only_the_secrets_of_an_inherited_environment_are_masked(name, value, said, stored):
    assert Secrets([], [], [(name, value)]).mask_definition(said) == stored


def test_a_schema_keeps_its_shape():
    secrets = Secrets([], [("A", "path"), ("B", "string"), ("PIN", "4821")])
    schema = {"properties": {"path": {"type": "string"}}, "required": ["path"], "maximum": 48210}
    assert secrets.mask_definition(schema | {"default": 4821}) == schema | {"default": "***"}


def test_names_that_hold_a_real_secret_lose_it_and_stay_distinct():
    secrets = Secrets([], [("A_KEY", "S3cretPw98"), ("B_KEY", "S3cretPw99")])
    names = ["get_S3cretPw98", "get_S3cretPw99", "get"]
    assert secrets.mask_names(names) == ["get_***~1", "get_***~2", "get"]


@pytest.mark.parametrize(
    ("secret", "said"),
    [("x7", "x7"), ("hazel9", "aGF6ZWw5"), ("hazel9", "68617a656c39"), ("hazel9", "HAZEL9")],
)
def test_a_short_or_encoded_secret_is_not_stored(secret, said):
    assert Secrets([], [("DB_PASSWORD", secret)]).mask_definition(f"is {said}.") == "is ***."


@pytest.mark.parametrize("argument", ["app/hazel@db", "app:hazel", "-phazel", "--any=hazel"])
def test_a_password_is_found_when_the_server_takes_its_argument_apart(argument):
    assert Secrets([argument], []).mask_definition("app has hazel") == "app has ***"


def test_a_secret_is_found_in_its_other_spellings():
    secrets = Secrets([], [("Authorization", 'Bearer a/b"c+d')])
    assert secrets.mask_message('a/b"c+d a%2Fb%22c%2Bd a/b\\"c+d') == "*** *** ***"


@pytest.mark.parametrize(
    ("format", "used"),
    [
        (CLAUDE, ["1", "$A", "d", "${B}", "${env:A}", "${input:my-id}", "$$"]),
        (GEMINI, ["1", "1", "d", "${B}", "${env:A}", "${input:my-id}", "$$"]),
        (VS_CODE, ["1", "$A", "${B:-d}", "${B}", "1", "2", "$$"]),
        (CODEX, ["${A}", "$A", "${B:-d}", "${B}", "${env:A}", "${input:my-id}", "$$"]),
    ],
)
def test_each_agent_expands_its_own_variables(format, used):
    arguments = ["${A}", "$A", "${B:-d}", "${B}", "${env:A}", "${input:my-id}", "$$"]
    endpoint = read_endpoint(format, "demo", {"command": "run", "args": arguments}, ".")
    launch = Launch(endpoint, "root", {"A": "1", "MCP_INPUT_MY_ID": "2"}, bool)
    assert list(launch.words[1:]) == used


def test_the_description_names_variables_without_their_values():
    entry = {"command": "run", "args": ["${A}", "a b", "${MODE:-fast}"], "env": {"X": "${B}"}}
    launch = Launch(read_endpoint(CLAUDE, "demo", entry, "app"), "root", {"A": "private"}, bool)
    assert launch.description(in_full=True) == [
        "run: run ${A} 'a b' fast",
        "in: app",
        "with the variables: X",
        "filled in from your environment: A",
        "not set in your environment: B",
    ]


@pytest.mark.parametrize(
    "password", ["correcthorse", "hazel", "red-fox", "root", "admin", "postgres", "test", "4821"]
)
def test_a_password_of_plain_letters_is_in_no_name(password):
    secrets = Secrets([], [("DB_PASSWORD", password)])
    assert secrets.mask_names([f"query_{password}", "query"]) == ["query_***", "query"]
    schema = {"properties": {password: {"title": f"as_{password}"}}, "required": [password]}
    masked = {"properties": {"***": {"title": "as_***"}}, "required": ["***"]}
    assert secrets.mask_definition(schema) == masked
    assert secrets.mask_message(f"no query_{password}") == "no query_***"
