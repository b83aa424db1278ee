// The explorer: filters, and the table, plot and download of what they select.
"use strict";

// Each filter's name in the page's address, and the field that it reads.
const FILTERS = { device: "place", library: "library", algorithm: "algorithm", operation: "operation", size: "size" };
const USUAL = { scope: "message", hardware: "auto", core: "fastest", variant: "default" };
const NO_MESSAGE = "no message";
const byId = (id) => document.getElementById(id);

function withNames(row) {
  const unusual = Object.keys(USUAL).filter((name) => ![USUAL[name], "unknown", ""].includes(row[name] ?? ""));
  row.setting = unusual.map((name) => (name === "variant" ? row[name] : `${name} ${row[name]}`)).join(", ");
  row.place = `${row.device} (${row.kind})`;
  row.implementation = row.route && row.route !== "native" ? `${row.library} (${row.route})` : row.library;
  row.size = size(row.size_bytes) || NO_MESSAGE;
  row.series = [row.place, row.implementation, row.algorithm, row.operation, row.setting].join("\n");
  return row;
}

function filterMenu(name, rows, onChange) {
  const field = FILTERS[name];
  const firsts = [...new Map(rows.map((row) => [row[field], row])).values()];
  firsts.sort((a, b) => (name === "size" ? a.size_bytes - b.size_bytes : NATURAL.compare(a[field], b[field])));
  const choices = firsts.map((row) =>
    element("label", {}, element("input", { type: "checkbox", name, value: row[field] }), ` ${row[field]}`));
  const menu = element("details", { id: `filter-${name}`, onchange: onChange },
    element("summary"), element("div", { className: "choices" }, ...choices));
  document.addEventListener("click", (event) => (menu.open &&= menu.contains(event.target)));
  return menu;
}

/** Shows each filter's state on its menu and in the address, and returns the rows that pass. */
function selection(rows) {
  const address = new URLSearchParams();
  for (const [name, field] of Object.entries(FILTERS)) {
    const menu = byId(`filter-${name}`);
    const chosen = [...menu.querySelectorAll(":checked")].map((box) => box.value);
    chosen.forEach((value) => address.append(name, value));
    menu.classList.toggle("chosen", chosen.length > 0);
    menu.firstChild.textContent = `${name}: ${chosen.join(", ") || "all"}`;
    if (chosen.length) rows = rows.filter((row) => chosen.includes(row[field]));
  }
  history.replaceState(null, "", `#${address}`);
  return rows;
}

function tick(address) {
  for (const box of byId("filters").querySelectorAll("input")) {
    box.checked = address.getAll(box.name).includes(box.value);
  }
}

function download(rows, columns) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run such a cell as a formula.
    const safe = /^(\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const lines = [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))];
  const file = new Blob(lines.map((cells) => `${cells.join(",")}\n`), { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "selection.csv" }).click();
}

function tableColumns(rows) {
  const time = (row) => element("button", { type: "button", onclick: () => trace(row) }, quantity(row, "time_ns"));
  return [
    { name: "place", heading: "device" },
    { name: "implementation", heading: "library" },
    ...["algorithm", "operation", "setting"].map((name) => ({ name, heading: name })),
    { name: "size_bytes", heading: "size", isNumber: true },
    { name: "time_ns", heading: "time", isNumber: true, cell: time },
    { name: "rate_mb_per_s", heading: "MB/s", isNumber: true },
    { name: "cycles", heading: "cycles", isNumber: true },
    { name: "cycles_per_byte", heading: "cycles per byte", isNumber: true },
    { name: "clock_mhz", heading: "at MHz", isNumber: true },
    { name: "cycles_source", heading: "cycles from" },
    ...["marks", "audit"].map((name) => ({ name, heading: name })),
  ].filter(({ name }) => rows.some((row) => row[name]));
}

function explore(cases) {
  const saved = Object.keys(cases[0] ?? {}).filter((name) => name !== "id" && name !== "part");
  let rows = cases.map(withNames);
  const table = new PagedTable(byId("cases"), tableColumns(rows), () => {
    rows = table.ordered(rows);
    update();
  });
  function update() {
    table.show(selection(rows));
    byId("plotted").textContent = plot(byId("plot"), table.rows, byId("quantity").value);
  }
  function follow(address) {
    tick(new URLSearchParams(address));
    update();
  }

  byId("filters").append(...Object.keys(FILTERS).map((name) => filterMenu(name, rows, update)));
  byId("quantity").onchange = update;
  byId("clear").onclick = () => follow("");
  byId("download").onclick = () => download(table.rows, saved);
  // The link to the menu of pages changes the address too.
  window.onhashchange = () => location.hash === "#pages" || follow(location.hash.slice(1));
  follow(location.hash.slice(1));
  byId("plot").on("plotly_click", ({ points: [point] }) => trace(cases[point.customdata]));
}

load("explorer/cases.js").then(explore, (error) => showError(byId("cases"), error));
