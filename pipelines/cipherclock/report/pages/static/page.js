// What every page does: its menus close, and its tables can be searched and sorted.
"use strict";

const MOST_PLAIN_ROWS = 10;
const SCALES = new Map([...TIME_UNITS, ...SIZE_UNITS, ...WHOLE_UNITS].map(([scale, unit]) => [unit, scale]));
const AMOUNT = /(?<![\w.-])([-−]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?![\w.-]) ?([a-zµ]*)/i;

function closeMenus({ type, key, target }) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    const isInside = target instanceof Node && menu.contains(target);
    if (type === "keydown" ? key !== "Escape" : isInside) continue;
    menu.open = false;
    if (isInside) menu.querySelector("summary").focus();
  }
}

/** What a cell is sorted by. In some tables a row states its unit once. */
function cellValue(text, isNumber, rowUnit) {
  const found = AMOUNT.exec(text);
  const inBytes = (_, count, unit) => count * SCALES.get(unit);
  if (!found || (found.index > 0 && !isNumber)) return text.replace(/\b(\d+) ([KMG]iB|[kM]?B)\b/g, inBytes);
  return Number(found[1].replaceAll(",", "").replace("−", "-")) * (SCALES.get(found[2] || rowUnit) ?? 1);
}

function pageWritten(table, headings) {
  const rows = [...table.tBodies[0].rows].map((line) => {
    const cells = [...line.cells], texts = cells.map((cell) => cell.textContent.trim());
    const unit = texts[headings.indexOf("unit")];
    const values = texts.map((text, at) => cellValue(text, cells[at].matches(".number, .amount"), unit));
    return { ...values, line, text: texts.join("\n") };
  });
  const columns = headings.map((_, at) => ({ name: `${at}` }));
  new PagedTable(table, columns, rows, { line: (row) => row.line, text: (row) => row.text }).show();
}

/** A notebook holds only the start of a very long table, and the rest is loaded. */
async function pageLoaded(table, { whole, columns }) {
  const names = JSON.parse(columns);
  const described = names.map((name, at) => ({ name, className: table.rows[0].cells[at].className }));
  try {
    new PagedTable(table, described, await load(whole)).show();
  } catch (error) {
    showError(table.closest(".rows"), error);
  }
}

function enliven(table) {
  // A user's table with merged cells or a second line of headings stays as it is.
  if (table.tHead?.rows.length !== 1 || table.tBodies.length !== 1 || table.querySelector("[rowspan], [colspan]")) return;
  if (!table.closest(".rows")) {
    const box = element("div", { className: "rows", tabIndex: 0 });
    table.before(box);
    box.append(table);
  }
  const headings = [...table.rows[0].cells].map((cell) => cell.textContent);
  const lines = [...table.tBodies[0].rows], holder = table.closest("details[data-whole]");
  lines.forEach((line) => labelCells(line, headings));
  table.classList.toggle("many-columns", headings.length > 3);
  if (holder) holder.addEventListener("toggle", () => pageLoaded(table, holder.dataset), { once: true });
  else if (lines.length > MOST_PLAIN_ROWS) pageWritten(table, headings);
}

for (const type of ["click", "focusin", "keydown", "pagehide"]) addEventListener(type, closeMenus);
// No link, since that would replace the explorer's state in the address.
document.getElementById("skip").onclick = () => Object.assign(document.querySelector("h1"), { tabIndex: -1 }).focus();
document.querySelectorAll("main table:not(#cases table)").forEach(enliven);
