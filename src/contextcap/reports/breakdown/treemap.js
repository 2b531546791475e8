// The treemap, and the list beside it that does the same job for a keyboard or a screen reader.
// A node has a label, tokens, a category, a detail, children and a parent.

const explorer = { node: null, drawn: [] };

function treeNode(label, tokens, category, detail, children = []) {
  const node = { label, tokens, category, detail, parent: null };
  node.children = children.filter((child) => child.tokens).sort((a, b) => b.tokens - a.tokens);
  for (const child of node.children) child.parent = node;
  return node;
}

function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function tint(colour, ground, strength) {
  const channel = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  const mix = (at) => Math.round(channel(colour, at) * strength + channel(ground, at) * (1 - strength));
  return `rgb(${mix(1)},${mix(3)},${mix(5)})`;
}

// Plotly reads some HTML in its labels.
function literal(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

// Plotly shrinks a label until it fits, so each is wrapped to the likely width of its tile.
function tileLabel({ node, isLeaf }) {
  const { clientWidth, clientHeight } = byId("treemap");
  const area = (clientWidth * clientHeight * node.tokens) / (explorer.node.tokens || 1);
  const width = Math.max(Math.floor(Math.sqrt(area) / 9), 8);
  if (area < 4000) return " ";
  const name = node.shortLabel ?? node.label;
  if (!isLeaf) {
    const heading = `<b>${literal(cut(name, Math.max(width - 3, 12)))}</b>`;
    return name.length + 7 > width ? heading : `${heading} ${figure(node.tokens)}`;
  }
  const lines = [""];
  for (const word of name.split(/(?<=[ /_:-])/)) {
    if (lines.at(-1) && lines.at(-1).length + word.trim().length > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  const kept = [...lines.slice(0, 2), lines.slice(2).join("")].filter(Boolean);
  return [...kept.map((line) => literal(cut(line.trim(), width + 4))), `<b>${figure(node.tokens)}</b>`].join("<br>");
}

function cut(text, width) {
  const characters = [...text];
  return characters.length > width ? `${characters.slice(0, width - 1).join("")}…` : text;
}

// The current node's children, and theirs inside them.
function tiles(top) {
  const found = [{ node: top, parent: "", level: 0, isLeaf: !top.children.length }];
  for (const [id, { node, level, isLeaf }] of found.entries()) {
    for (const child of isLeaf ? [] : node.children) {
      found.push({ node: child, parent: `${id}`, level: level + 1, isLeaf: level > 0 || !child.children.length });
    }
  }
  return found;
}

function drawTreemap() {
  const drawn = (explorer.drawn = tiles(explorer.node));
  const card = themeColour("card");
  const text = themeColour("text");
  const family = getComputedStyle(document.body).fontFamily;
  const isBackdrop = (tile) => tile.level === 0 && !tile.isLeaf;
  const colour = (tile) =>
    isBackdrop(tile) || !tile.node.category
      ? card
      : tint(themeColour(tile.node.category), card, tile.isLeaf ? 0.5 : 0.22);
  const hover = ({ node }) =>
    [`<b>${literal(node.label)}</b>`, `${figure(node.tokens)} tokens`, ...node.detail.split("; ").map(literal)];
  const shown = drawn.map((tile, id) => ({ ...tile, id: `${id}` })).filter((tile) => !isBackdrop(tile));
  const trace = {
    type: "treemap",
    ids: shown.map((tile) => tile.id),
    labels: shown.map(tileLabel),
    parents: shown.map((tile) => (tile.level > 1 ? tile.parent : "")),
    values: shown.map((tile) => (tile.isLeaf ? tile.node.tokens : 0)),
    hovertext: shown.map((tile) => hover(tile).filter(Boolean).join("<br>")),
    textinfo: "label",
    hoverinfo: "text",
    textfont: { color: text, size: 13, family },
    hoverlabel: { bgcolor: card, bordercolor: themeColour("quiet"), align: "left", font: { color: text, family } },
    marker: { colors: shown.map(colour), cornerradius: 5, line: { width: 0 }, pad: { t: 26, l: 4, r: 4, b: 4 } },
    root: { color: "transparent" },
    tiling: { pad: 3 },
    pathbar: { visible: false },
  };
  const layout = {
    margin: { t: 0, l: 0, r: 0, b: 0 },
    paper_bgcolor: "transparent",
  };
  return Plotly.react("treemap", [trace], layout, { displayModeBar: false, responsive: true });
}

function contentsRow(node, parent) {
  const share = (100 * node.tokens) / parent.tokens;
  const bar = element("i", { style: `width: ${Math.min(share, 100)}%; background: var(--${node.category})` });
  const size = element("span", {}, `${figure(node.tokens)} `, element("small", {}, `${share.toFixed(1)}%`));
  return element("li", {}, button(() => explore(node, true), element("span", {}, node.label), size, bar));
}

function drawTrail(current) {
  const steps = [];
  for (let node = current; node; node = node.parent) {
    steps.unshift(...(node.parent ? ["›"] : []), button(() => explore(node, true), node.label));
  }
  steps.at(-1).setAttribute("aria-current", "location");
  fill(byId("trail"), steps);
}

function explore(node, movesFocus = false) {
  const cameFrom = node.children.indexOf(explorer.node);
  explorer.node = node;
  drawTrail(node);
  byId("detail").textContent = [`${figure(node.tokens)} tokens`, node.detail].filter(Boolean).join("; ");
  const rows = fill(byId("contents"), node.children.map((child) => contentsRow(child, node))).children;
  if (movesFocus) (rows[Math.max(cameFrom, 0)]?.firstChild ?? byId("trail").lastChild).focus();
  return drawTreemap();
}

function listenToTreemap() {
  byId("treemap").on("plotly_treemapclick", ({ points: [point] }) => {
    const node = explorer.drawn[point.id]?.node;
    if (node) explore(node === explorer.node ? (node.parent ?? node) : node);
    return false; // Plotly's own zoom would leave the list and the trail behind.
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawTreemap);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && explorer.node.parent) explore(explorer.node.parent, true);
  });
}
