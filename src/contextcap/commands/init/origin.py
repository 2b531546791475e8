"""Where this copy of contextcap came from, so that a hook and a workflow can install the same."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from contextcap.config import Config
from contextcap.errors import ContextcapError, UsageError
from contextcap.repo import Location, locate
from contextcap.repo.git import Git

USE_A_REPOSITORY = "To have it installed from a Git repository, run `contextcap init --repo URL`."

_URL = re.compile(r"(?:git\+)?(\w[\w+.-]+)://(?:([^/]*)@)?([^?#]*)(.*)", re.DOTALL)
_SCP_STYLE = re.compile(r"(?:([^/]*)@)?([\w.-]{2,}):(.+)", re.DOTALL)


class Origin(NamedTuple):
    address: str = ""
    """A URL without credentials, a path on this machine, or nothing where it is unknown."""
    revision: str = ""
    """Set where the address is a Git repository that can be installed from."""
    subdirectory: str = ""
    was_redacted: bool = False

    @property
    def is_shared(self) -> bool:
        """Whether other machines can reach it."""
        return bool(self.address) and not os.path.isabs(self.address)

    @property
    def is_repository(self) -> bool:
        """Whether it has the hooks and the Action at its root."""
        return bool(self.revision) and not self.subdirectory

    @property
    def url(self) -> str:
        if not self.is_shared:
            return Path(self.address).as_uri()
        if "://" not in self.address and _SCP_STYLE.fullmatch(self.address):
            return f"ssh://{self.address.replace(':', '/', 1)}"
        return self.address

    def requirement(self, extras: str = "") -> str:
        """The origin as an argument of `pip install`."""
        url = self.url
        if self.revision:
            url = f"git+{url}@{self.revision}"
        # Older pips take a Git URL only if it has a host.
        url = url.replace("git+file:///", "git+file://localhost/")
        if self.subdirectory:
            url += f"#subdirectory={self.subdirectory}"
        return f"contextcap{extras} @ {url}"


def installed_origin() -> Origin:
    """From the record that installers keep (PEP 610). An install by name leaves none."""
    try:
        record = json.loads(metadata.distribution("contextcap").read_text("direct_url.json") or "")
        url = record["url"]
        versioning = record.get("vcs_info", {})
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return Origin()
    if versioning and versioning.get("vcs") != "git":
        return Origin()
    origin = _origin(url, versioning.get("commit_id", ""), record.get("subdirectory", ""))
    if "dir_info" in record:
        return _published(origin.address) or origin
    return origin


def chosen_origin(repo: str | None, rev: str | None, package: str | None) -> Origin:
    """The flags of `init` win over the way that contextcap was installed."""
    for address in filter(None, (repo, package)):
        # Not echoed: an unescaped password with a `/` in it looks just like this.
        if (found := _URL.fullmatch(address)) and "@" in found[3] + found[4]:
            raise UsageError(
                "the URL has an `@` after its host. Leave credentials out, and give a tag or a "
                "commit with --repo and --rev."
            )
    if package is not None:
        if rev is not None or package.startswith("git+") or package.endswith(".git"):
            raise UsageError("--package takes a wheel. For Git, use --repo and --rev.")
        return _origin(package)
    installed = installed_origin()
    if repo is None:
        if rev is not None and not (installed.revision or _head(installed.address)):
            raise UsageError("contextcap was not installed from Git, so --rev needs --repo")
        if rev:
            return _checked(installed._replace(revision=_full_revision(rev, installed, installed)))
        return installed
    chosen = _origin(repo)
    if rev:
        rev = _full_revision(rev, chosen, installed)
    # A mirror or a fork has the commit that is installed.
    revision = rev or _head(chosen.address) or installed.revision or _head(installed.address)
    if not revision:
        raise UsageError("--repo needs --rev: the tag or commit of contextcap to use")
    return _checked(chosen._replace(revision=revision))


def extras_for(config: Config) -> str:
    """The extras that a hook or a workflow must install to check with this config."""
    return "[claude]" if config.tokenizer == "claude" else ""


def path_inside(origin: Origin, location: Location) -> str | None:
    """The origin's path from the root, if the repository itself holds that wheel or folder."""
    if origin.is_shared or origin.revision or not origin.address or "${{" in origin.address:
        return None
    inside = location.path_of(os.path.realpath(origin.address))
    if inside is None:
        return None
    found = location.work_tree().resolve(inside)
    return inside if found.is_file or found.is_folder else None


def _full_revision(revision: str, chosen: Origin, installed: Origin) -> str:
    """Expands a shortened commit id, which neither `git fetch` nor GitHub's `uses:` accepts."""
    if not re.fullmatch(r"[0-9a-fA-F]{4,39}", revision):
        return revision
    for git in filter(None, (_checkout(chosen.address), _checkout(installed.address))):
        if git.ask("show-ref", revision):
            return revision
        if commit := git.ask("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}"):
            return commit
    if installed.revision.startswith(revision.lower()):
        return installed.revision
    # Git shortens to seven digits or more, and a tag may be a date.
    if len(revision) < 7 or re.fullmatch(r"20\d{6,}", revision):
        return revision
    raise UsageError(
        f"`{revision}` looks like a shortened commit id, which cannot be fetched. Give all 40 "
        f"digits or, if it is a tag, refs/tags/{revision}."
    )


def _origin(address: str, revision: str = "", subdirectory: str = "") -> Origin:
    is_redacted = False
    if address.startswith(("file:", "git+file:")):
        address = url2pathname(urlsplit(address).path)
    elif found := _URL.fullmatch(address):
        scheme, user, place, rest = found.groups("")
        # An SSH login such as `git` is part of the address. Over HTTP, a token often stands there.
        login = user.partition(":")[0] if scheme == "ssh" else ""
        is_redacted = user != login or rest.startswith("?")
        address = f"{scheme}://{_with_login(login, place)}"
    elif not os.path.exists(address) and (found := _SCP_STYLE.fullmatch(address)):
        user, host, place = found.groups("")
        login = user.partition(":")[0]
        is_redacted = user != login
        address = f"{_with_login(login, host)}:{place}"
    elif os.path.exists(address):
        address = os.path.abspath(address)
    else:
        raise UsageError("the place to install contextcap from is neither a URL nor a file here")
    return _checked(Origin(address, revision, subdirectory, is_redacted))


def _with_login(login: str, host: str) -> str:
    return f"{login}@{host}" if login else host


def _checked(origin: Origin) -> Origin:
    if not re.fullmatch(r"(\w[\w./+-]*)?", origin.revision):
        raise UsageError(f"`{origin.revision}` is not the name of a tag or a commit")
    if origin.is_shared and re.search(r"[\x00-\x20{}]", origin.address):
        raise UsageError(f"`{origin.address}` is not a URL")
    return origin


def _checkout(folder: str) -> Git | None:
    """None unless this folder is the root of a Git work tree."""
    if not os.path.isabs(folder):
        return None
    try:
        location = locate(folder)
    except ContextcapError:
        return None
    return location.git if location.scope == "." else None


def _head(folder: str) -> str:
    git = _checkout(folder)
    if git is None:
        return ""
    return git.ask("rev-parse", "--verify", "--quiet", "HEAD") or ""


def _published(folder: str) -> Origin | None:
    """The remote of a clone that was installed from, if it has exactly these files."""
    git = _checkout(folder)
    if git is None or git.ask("status", "--porcelain", "--untracked-files=no") != "":
        return None
    url = git.ask("config", "remote.origin.url") or ""
    is_pushed = git.ask("for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes/origin/")
    if not is_pushed or not (_URL.fullmatch(url) or _SCP_STYLE.fullmatch(url)):
        return None
    origin = _origin(url, _head(folder))
    return origin if origin.is_shared else None
