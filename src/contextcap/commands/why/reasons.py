"""The sentences of `why`: why an agent does not load a file, and notes on the file."""

from collections.abc import Iterator

from contextcap.agents.base import Agent
from contextcap.agents.import_paths import Spellings, is_document
from contextcap.agents.model import STARTUP
from contextcap.agents.provenance import is_outside_context, provenance
from contextcap.agents.registry import AGENTS, settings_folders
from contextcap.agents.skills import SKILL_FILE
from contextcap.agents.survey import Survey
from contextcap.agents.wording import at_least, titles
from contextcap.commands.why.asked_path import AskedPath
from contextcap.errors import UnreadableFile
from contextcap.repo import paths
from contextcap.repo.sources import FILE, FOLDER, MISSING
from contextcap.wording import counted, listed

_MOST_DIRECTORIES = 5
_MOST_PLUGINS = 5


def looks_like_context(survey: Survey, asked: AskedPath) -> bool:
    """Whether somebody could expect an agent to load the file."""
    name = paths.basename(asked.path).lower()
    if name.startswith(("claude.", "agents.", "gemini.")) and name.endswith(".md"):
        return True
    if name in ("skill.md", ".cursorrules") or name.endswith((".mdc", "instructions.md")):
        return True
    if any(_is_mcp_config(agent, asked) for agent in survey.agents):
        return True
    if is_document(name) and not settings_folders().isdisjoint(asked.path.split("/")):
        return True
    return any(next(_recorded_reasons(agent, asked), None) for agent in survey.agents)


def why_not(survey: Survey, agent: Agent, asked: AskedPath, *, is_linked: bool) -> list[str]:
    """Why the agent does not load the file by itself. For a linked one, only a particular cause."""
    if recorded := list(dict.fromkeys(_recorded_reasons(agent, asked))):
        return recorded
    if asked.kind != FILE:
        return ["It is not a file of the repository."]
    if all(map(survey.config.is_excluded, asked.spellings)):
        return ["It is excluded in contextcap's config, and nothing that loads imports it."]
    if likely := next(_likely_reasons(survey, agent, asked), None):
        return [likely]
    if is_linked:
        return []
    if looks_like_context(survey, asked):
        return [_what_it_looks_for(agent)]
    return [f"It is not one of {agent.title}'s instructions, rules or skills, nor imported by one."]


def notes(survey: Survey, asked: AskedPath, is_loaded: bool, is_context: bool) -> list[str]:
    found = list(_about_path(survey, asked, is_loaded))
    found += _in_plugins(survey, asked)
    for agent in survey.agents:
        found += _cuts(agent, asked.real_path)
        found += _unexpected_costs(agent, asked.real_path)
        found += _ignored_fields(agent, asked.real_path)
        found += _losses(survey, agent, asked.real_path)
    if is_context and not is_loaded:
        found += _other_agents(survey, asked)
    return list(dict.fromkeys(found))


def _in_plugins(survey: Survey, asked: AskedPath) -> list[str]:
    """What those who install a plugin pay for the path. A manifest stands for all of its plugin."""
    sentences = []
    for load in sorted(survey.plugins, key=lambda load: -load.startup_tokens):
        plugin = load.installed.plugin
        is_declared = asked.real_path in (plugin.manifest_path, plugin.marketplace_path)
        is_whole = is_declared or paths.is_within(load.directory, asked.real_path)
        items = [item for item in (*load.content, *load.on_demand) if asked.covers(item)]
        total = at_least(counted(load.startup_tokens, "token"), load.is_lower_bound)
        opening = f"Installing {load.subject} adds {total} to every {load.agent_title} session"
        if is_whole:
            sentences.append(f"{opening}.")
        elif items:
            now = sum(item.tokens for item in items if item.when == STARTUP)
            later = sum(item.tokens for item in items) - now
            rest = f", which loads {later:,} more on demand" if later else ""
            sentences.append(f"{opening}: {now:,} of them from this{rest}.")
        else:
            for reason in _recorded_reasons(load.installed, asked):
                sentences.append(f"In {load.subject}, for {load.agent_title}: {reason}")
    if others := len(sentences[_MOST_PLUGINS:]):
        return [*sentences[:_MOST_PLUGINS], f"`contextcap report` has {others:,} smaller ones."]
    return sentences


def _what_it_looks_for(agent: Agent) -> str:
    sentence = f"{agent.title} looks for {agent.looks_for}."
    if agent.follows_imports:
        return f"{sentence} None of those imports this file."
    return sentence


def _recorded_reasons(agent: Agent, asked: AskedPath) -> Iterator[str]:
    """What was noted about the file while the agent's loads were worked out."""
    notes, path = agent.notes, asked.real_path
    for fault in notes.faults:
        if fault.path in asked.spellings:
            yield f"{fault.path} {fault.cause}."
    for skipped in agent.mcp.skipped:
        if skipped.path == path:
            what = f"Its MCP server {skipped.name}" if skipped.name else "It"
            yield f"{what} is skipped: {skipped.cause}. {skipped.advice}"
    for problem in (*notes.skipped, *notes.misplaced):
        if problem.path == path:
            yield f"It is skipped: {problem.cause}. {problem.advice}"
    for skill in notes.skills:
        if skill.path == path and skill.dropped_because:
            yield f"The skill is dropped: {agent.title} {skill.dropped_because}."
    for deep in notes.too_deep:
        if deep.reference.target == path:
            chain = " -> ".join((*deep.chain, path))
            yield f"It lies past the {deep.hops} hops of imports that are followed: {chain}."
    for cut in notes.cuts:
        if path in (cut.path, *cut.later):
            yield (
                f"The limit of {cut.limit:,} bytes is used up before it, at {cut.path}:{cut.line}."
            )
    for reference in notes.unfollowed:
        if reference.target == path:
            yield f"{reference.source} imports it, but {agent.title} follows no imports there."
    for reference in notes.references:
        if reference.target == path and reference.outcome not in ("loaded", "prose"):
            cause = reference.cause or "is not imported: punctuation becomes part of the path"
            place = f"{reference.source}:{reference.mention.line}"
            yield f"{place} names it with `@`, but it {cause}. {reference.advice}".rstrip()


def _likely_reasons(survey: Survey, agent: Agent, asked: AskedPath) -> Iterator[str]:
    """Where the agent recorded none. The likeliest comes first."""
    if _is_mcp_config(agent, asked):
        yield "The file is an MCP config, and none of its servers is both enabled and measured."
    if any(_is_mcp_config(other, asked) for other in survey.agents):
        yield f"It is not an MCP config that {agent.title} reads."
    if document := agent.library.find(asked.path):
        yield from agent.why_skipped(asked.path, document)
    loaded = {item.path: item for item in agent.every_item if item.is_text}
    for folder in paths.lineage(paths.parent(asked.real_path))[1:]:
        skill = survey.repository.resolve(paths.join(folder, SKILL_FILE)).path
        if skill in loaded and asked.real_path not in survey.linked:
            yield f"It belongs to the skill {skill}, and is read only if the model opens it."
    for other in survey.agents:
        for item in other.every_item:
            if item.path != asked.real_path or item.kind != "import":
                continue
            if not agent.follows_imports:
                yield f"{item.via} imports it, but {agent.title} follows no imports."
            elif item.via not in loaded:
                yield f"{item.via} imports it, but {agent.title} does not load that file."


def _is_mcp_config(agent: Agent, asked: AskedPath) -> bool:
    return any(file.path == asked.real_path and file.entries for file in agent.mcp.every_file)


def _about_path(survey: Survey, asked: AskedPath, is_loaded: bool) -> Iterator[str]:
    """What holds for every agent."""
    repository, path = survey.repository, asked.real_path
    if asked.kind == MISSING:
        if repository.is_ignored(asked.touched_files(repository)[-1]):
            yield f"Git ignores {path}, so it is not read or counted. An agent may still load it."
        elif actual := Spellings(repository).other(path):
            yield f"{path} does not exist. Did you mean {actual}?"
        else:
            yield f"{path} does not exist in the repository."
    elif asked.kind not in (FILE, FOLDER):
        try:
            repository.read(asked.path)
        except UnreadableFile as error:
            yield f"{asked.path} {error}, so it is not read or counted."
    if not is_loaded and any(map(survey.config.is_excluded, asked.spellings)):
        yield f"It matches {survey.config.where('exclude')}, so it counts only where imported."
    yield from _how_check_treats(survey, path)
    if not survey.readers:
        yield "The repository has files for none of the agents."


def _how_check_treats(survey: Survey, path: str) -> Iterator[str]:
    """What `check` makes of a file that is not plain context."""
    found = provenance(survey, path)
    if found and is_outside_context(survey, path):
        if path in survey.documents:
            yield f"It is {found.phrase}, so `check` passes over it unless run on its folder."
    elif found and found.kind == "generated":
        yield f"It is {found.phrase}."
    elif path in survey.skills and path not in survey.files:
        yield "No agent loads this skill here. `check` judges it as one that others install."


def _other_agents(survey: Survey, asked: AskedPath) -> Iterator[str]:
    if len(survey.agents) < len(AGENTS):
        everyone = Survey(survey.library, survey.config, also=AGENTS)
        if file := everyone.files.get(asked.real_path):
            yield (
                f"{titles(file.items)} would load it, but this run does not cover "
                f"{'it' if len(file.items) == 1 else 'them'}: add `--agent {','.join(file.items)}`."
            )


def _unexpected_costs(agent: Agent, path: str) -> Iterator[str]:
    """Where a file loads, but its cost is not what it seems."""
    for load in agent.loads:
        if any(item.path == path and item.kind == "subagent" for item in load.content):
            yield (
                f"It replaces {agent.title}'s own system prompt, so at startup it counts for what "
                "it adds beyond that."
            )
    for priced in agent.mcp.everywhere:
        if priced.server.path == path and priced.recording is None:
            yield (
                f"The MCP server {priced.server.name} has no snapshot, so its cost is unknown. "
                "Record it with `contextcap mcp snapshot`."
            )
    for rule in agent.notes.unscoped:
        if rule.path == path:
            yield f"The rule is not scoped: {rule.cause}. {rule.advice}"


def _ignored_fields(agent: Agent, path: str) -> Iterator[str]:
    for field in agent.notes.ignored:
        if field.path == path:
            yield f"{agent.title} ignores {field.cause}. {field.advice}"
    for rule in agent.notes.unattached:
        if rule.path == path:
            yield f"{rule.cause[0].upper()}{rule.cause[1:]}. {rule.advice}"


def _losses(survey: Survey, agent: Agent, path: str) -> Iterator[str]:
    """The launch directories that lack a file which the one above them has at startup."""
    having = {load: [item for item in load.content if item.path == path] for load in agent.loads}
    by_cause: dict[str | None, list[str]] = {}
    for load, items in having.items():
        parent = survey.parent_of(load)
        is_cut = any(cut.directory == load.directory for cut in agent.notes.cuts)
        if parent and having[parent] and not items and not is_cut:
            cause = agent.why_lost(having[parent][0], load.directory)
            by_cause.setdefault(cause, []).append(f"{load.directory}/")
    for cause, directories in by_cause.items():
        places = directories[:_MOST_DIRECTORIES]
        if others := len(directories) - len(places):
            places.append(f"{others:,} more")
        loss = f"{agent.title} loses it if launched in {listed(places, 'or')}"
        yield f"{loss}, {cause}." if cause else f"{loss}."
    if by_cause:
        return
    # A directory with no instructions has no load of its own, and can be launched in all the same.
    for item in having[agent.loads[0]][:1]:
        folder = _folder_without(survey, path)
        cause = agent.why_lost(item, folder) if folder else None
        if cause:
            place = f"a subdirectory such as {folder}/"
            yield f"{agent.title} loses it if launched in {place}, {cause}."


def _folder_without(survey: Survey, path: str) -> str | None:
    for child in survey.repository.children(paths.ROOT):
        is_other = not child.startswith(".") and not paths.is_within(path, child)
        if is_other and survey.repository.is_folder(child):
            return child
    return None


def _cuts(agent: Agent, path: str) -> Iterator[str]:
    """Where a byte limit cuts the file, told for the outermost launch directory only."""
    reported: set[str] = set()
    for cut in agent.notes.cuts:
        if path != cut.path and path not in cut.later:
            continue
        if not reported.isdisjoint(paths.lineage(cut.directory)):
            continue
        reported.add(cut.directory)
        fate = "never reaches it"
        if path == cut.path:
            fate = f"cuts it at line {cut.line}"
        if cut.directory != paths.ROOT:
            fate += f" if launched in {cut.directory}/"
        yield f"{agent.title} {fate}: instructions stop at {cut.limit:,} bytes."
