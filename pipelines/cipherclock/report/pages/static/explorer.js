// The explorer: filters, and the table, plot and download of what they select.
"use strict";

const USUAL = { scope: "message", hardware: "auto", core: "fastest", variant: "default" };
const byId = (id) => document.getElementById(id);

function withNames(row) {
  const unusual = Object.keys(USUAL).filter((name) => ![USUAL[name], "unknown", ""].includes(row[name] ?? ""));
  row.setting = unusual.map((name) => (name === "variant" ? row[name] : `${name} ${row[name]}`)).join(", ");
  row.place = `${row.device} (${row.kind})`;
  row.implementation = row.route && row.route !== "native" ? `${row.library} (${row.route})` : row.library;
  row.size = size(row.size_bytes) || "no message";
  row.trial = row.experiment || "none";
  row.task = [row.place, row.algorithm, row.operation, row.setting].join("\n");
  row.series = `${row.implementation}\n${row.task}`;
  return row;
}

/** A filter's values in order, each with another way to write it. */
function choicesOf(name, rows, written) {
  const field = FILTERS[name];
  const firsts = [...new Map(rows.map((row) => [row[field], row])).values()];
  firsts.sort((a, b) => (name === "size" ? a.size_bytes - b.size_bytes : NATURAL.compare(a[field], b[field])));
  const other = (row) => ({ device: row.device, size: `${row.size_bytes}` })[name] ?? written.get(row[field]) ?? row[field];
  return new Map(firsts.map((row) => [row[field], other(row)]));
}

function filterMenu(name, values, go) {
  const boxes = values.map((value) => element("input", { type: "checkbox", name, value }));
  const onchange = () => go({ [name]: boxes.filter((box) => box.checked).map((box) => box.value), page: 1 });
  return element("details", { id: `filter-${name}`, className: "menu", onchange }, element("summary"),
    element("div", { className: "choices" }, ...boxes.map((box) => element("label", {}, box, ` ${box.value}`))));
}

function showFilter(name, chosen) {
  const menu = byId(`filter-${name}`);
  menu.querySelectorAll("input").forEach((box) => (box.checked = chosen.includes(box.value)));
  menu.classList.toggle("chosen", chosen.length > 0);
  menu.firstChild.textContent = `${name}: ${chosen.join(", ") || "all"}`;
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

function tableColumns(rows, go) {
  const time = (row) =>
    element("button", { type: "button", onclick: () => go({ case: row.id }) }, quantity(row, "time_ns") || "no time");
  return [
    ["place", "device", "name"], ["implementation", "library", "name lead"],
    ["algorithm", "algorithm", "name"], ["operation", "operation", "name"], ["setting", "setting", "name"],
    ["size_bytes", "size", "name number"], ["time_ns", "time", "name number lead", time], ["note", "note", "name note"],
    ["rate_mb_per_s", "MB/s", "number"], ["cycles", "cycles", "number"], ["cycles_per_byte", "cycles per byte", "number"],
    ["clock_mhz", "at MHz", "number"], ["cycles_source", "cycles from"], ["marks", "marks"], ["audit", "audit"],
  ].map(([name, heading, className = "", cell]) => ({ name, heading, className, cell }))
    .filter(({ name, cell }) => cell || rows.some((row) => row[name]));
}

function explore([cases, looks, names]) {
  const saved = Object.keys(cases[0] ?? {}).filter((name) => name !== "id" && name !== "part");
  cases.forEach(withNames);
  const written = new Map(names.map((each) => [each.name, each.written]));
  const choices = Object.fromEntries(Object.keys(FILTERS).map((name) => [name, choicesOf(name, cases, written)]));
  const columns = tableColumns(cases, go);
  const allowed = {
    search: () => true,
    sort: (given) => columns.some(({ name }) => name === given.replace(/^-/, "")),
    page: (given) => /^\d+$/.test(given),
    plot: (given) => Object.hasOwn(TITLES, given),
    case: (given) => /^\d+$/.test(given) && given in cases,
  };
  const plot = new Plot(byId("plot"), looks, (id) => go({ case: id }));
  byId("cases").querySelector("tr").append(
    ...columns.map(({ heading, className }) => element("th", { className }, heading)));
  const table = new PagedTable(byId("cases").querySelector("table"), columns, cases, { onChange: go });
  let shown = null;

  function go(changes) {
    changeAddress(changes);
    follow();
  }

  /** Draws only what changed, so that the reader keeps their place and the focus. */
  function follow() {
    const state = readAddress(choices, allowed), filters = Object.keys(FILTERS);
    const changed = (...parts) => parts.some((name) => JSON.stringify(state[name]) !== JSON.stringify(shown?.[name]));
    byId("complaints").replaceChildren(...state.complaints.map((words) => element("p", { className: "notice" }, words)));
    if (changed(...filters, "search", "sort", "page")) {
      filters.forEach((name) => showFilter(name, state[name]));
      const set = filters.filter((name) => state[name].length);
      table.show(state, (row) => set.every((name) => state[name].includes(row[FILTERS[name]])));
    }
    if (changed(...filters, "search", "sort", "plot")) {
      byId("quantity").value = state.plot;
      byId("plotted").textContent = plot.show(table.rows, state.plot);
    }
    if (changed("case")) state.case ? trace(cases[state.case]) : byId("trace").close();
    shown = state;
  }

  byId("filters").append(...Object.keys(FILTERS).map((name) => filterMenu(name, [...choices[name].keys()], go)), table.search);
  byId("quantity").onchange = ({ target }) => go({ plot: target.value });
  byId("clear").onclick = () => {
    const cleared = Object.fromEntries([...addressed().keys()].map((name) => [name, []]));
    go({ ...cleared, sort: shown.sort, plot: shown.plot });
  };
  byId("download").onclick = () => download(table.rows, saved);
  byId("trace").onclose = ({ target }) => {
    if (target.open || !shown.case) return;
    // Closing it undoes the step that opened it, or Back would open it again.
    if (cameBy("case")) history.back();
    else go({ case: "" });
  };
  window.onpopstate = follow;
  follow();
}

Promise.all(["cases", "looks", "names"].map((name) => load(`explorer/${name}.js`)))
  .then(explore, (error) => showError(byId("cases"), error));
