"use strict";
// Names from the repository enter the page through these functions alone, as text nodes.

const byId = (id) => document.getElementById(id);
const figure = (tokens) => tokens.toLocaleString("en-US");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// For lists too long to pass as arguments.
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  return parent;
}

function button(onclick, ...children) {
  return element("button", { type: "button", onclick }, ...children);
}

function indented(depth, ...children) {
  const style = `padding-left: ${Math.min(depth, 12) * 16}px`;
  return element("span", { className: "indented", style }, ...children);
}

// A table with no rows hides its whole card.
function showTable(id, header, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const head = element("thead", {}, row("th", header));
  const body = fill(element("tbody", {}), rows.map((cells) => row("td", cells)));
  byId(id).replaceChildren(element("table", {}, head, body));
  byId(id).closest("section").hidden = rows.length === 0;
}
