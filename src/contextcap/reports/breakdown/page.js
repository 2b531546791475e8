// Shows one load at a time: an agent, launched in a directory.

const data = JSON.parse(byId("data").textContent);
const MOMENTS = { startup: "Startup", "on-demand": "On demand" };
const view = { load: data.loads.find((load) => load.items.length) ?? data.loads[0], moment: "startup" };

const loadsOf = (agent) => data.loads.filter((load) => load.agent === agent);
const directoryName = (load) => (load.directory === "." ? "the root" : `${load.directory}/`);
const costCells = (cost) => cost.map((tokens) => (tokens ? figure(tokens) : "–"));
const pathCell = (path) => element("code", {}, path);

// An agent that has nothing of its own in a directory loads what it has in the nearest above.
function nearestLoad(agent, directory) {
  const isAbove = (load) => `${directory}/`.startsWith(`${load.directory}/`);
  return loadsOf(agent).findLast(isAbove) ?? loadsOf(agent)[0];
}

function tokenTree(load, moment) {
  const items = load.items.map((at) => data.items[at]).filter((item) => item.when === moment);
  const sum = (nodes) => nodes.reduce((total, node) => total + node.tokens, 0);
  const itemNode = ({ label, shortLabel, tokens, category, detail, parts }) => {
    const sections = parts.map(([name, size]) => treeNode(name, size, category, `part of ${label}`));
    return Object.assign(treeNode(label, tokens, category, detail, sections), { shortLabel });
  };
  const groups = Object.entries(data.categories).map(([category, label]) => {
    const nodes = items.filter((item) => item.category === category).map(itemNode);
    return treeNode(label, sum(nodes), category, "", nodes);
  });
  const label = `${data.agents[load.agent]} ${moment === "startup" ? "at startup" : "on demand"}`;
  return treeNode(label, sum(groups), "", sum(groups) ? "" : "nothing to count", groups);
}

function showFigures(load) {
  const [startup, onDemand] = load.total;
  const texts = {
    startup: load.startupFigure,
    status: load.status,
    limits: load.unmeasured.length ? `a lower bound; ${load.limits}` : load.limits,
    share: load.share,
    claude: `≈ ${figure(load.claudeTokens)}`,
    "claude-share": load.claudeShare,
    "on-demand": figure(onDemand),
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  byId("status").className = byId("meter").className = load.status;
  const along = (tokens) => `${(100 * tokens) / Math.max(startup, load.budget[1] * 1.1, 1)}%`;
  const [bar, ...marks] = byId("meter").children;
  bar.style.width = along(startup);
  marks.forEach((mark, at) => (mark.style.left = along(load.budget[at])));
}

function showTables(load) {
  const swatch = (category) => element("i", { className: "swatch", style: `background: var(--${category})` });
  const sources = Object.entries(data.categories).map(([category, label]) => [
    element("span", {}, swatch(category), label),
    ...costCells(load.categories[category]),
  ]);
  showTable("categories", ["Source", "Startup", "On demand"], sources);

  const largest = load.largest.map(([path, tokens, when]) => [pathCell(path), when, figure(tokens)]);
  showTable("largest", ["File", "Loads", "Tokens"], largest);

  const imports = load.imports.map(([path, depth, tokens, total, when]) => [
    indented(depth, depth ? "↳ " : "", pathCell(path)),
    depth ? "" : when,
    figure(tokens),
    total === tokens ? "" : figure(total),
  ]);
  showTable("imports", ["File", "Loads", "Tokens", "With imports"], imports);

  const servers = load.servers.flatMap(([server, cost, tools]) => [
    [element("strong", {}, server), ...costCells(cost)],
    ...tools.map(([tool, share]) => [indented(1, pathCell(tool)), ...costCells(share)]),
  ]);
  const unmeasured = load.unmeasured.map((server) => [element("strong", {}, server), "no snapshot", "–"]);
  showTable("servers", ["Server and tool", "Startup", "On demand"], [...servers, ...unmeasured]);

  const directories = loadsOf(load.agent).map((other) => [
    button(() => visit(other), directoryName(other)),
    element("span", { className: other.status }, other.status),
    other.startupFigure,
    figure(other.total[1]),
  ]);
  showTable("directories", ["Directory", "Status", "Startup", "On demand"], directories.length > 1 ? directories : []);
}

function showControls({ load, moment }) {
  for (const control of byId("agents").children) {
    control.setAttribute("aria-pressed", control.value === load.agent);
    control.lastChild.textContent = nearestLoad(control.value, load.directory).startupFigure;
  }
  for (const control of byId("moments").children) control.setAttribute("aria-pressed", control.value === moment);
  const option = (other) => element("option", { selected: other === load }, directoryName(other));
  fill(byId("directory"), loadsOf(load.agent).map(option));
}

function show(change) {
  Object.assign(view, change);
  showControls(view);
  showFigures(view.load);
  showTables(view.load);
  return explore(tokenTree(view.load, view.moment));
}

function visit(load) {
  show({ load });
  byId("directory").focus();
}

for (const agent of new Set(data.loads.map((load) => load.agent))) {
  const choose = () => show({ load: nearestLoad(agent, view.load.directory) });
  byId("agents").append(Object.assign(button(choose, `${data.agents[agent]} `, element("small", {})), { value: agent }));
}
for (const [moment, label] of Object.entries(MOMENTS)) {
  byId("moments").append(Object.assign(button(() => show({ moment }), label), { value: moment }));
}
byId("directory").onchange = ({ target }) => show({ load: loadsOf(view.load.agent)[target.selectedIndex] });
show({ moment: view.load.total[0] || !view.load.total[1] ? "startup" : "on-demand" }).then(listenToTreemap);
