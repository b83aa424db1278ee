// A long table in a chapter gets all of its rows when it is opened.
"use strict";

async function showWhole(details) {
  const start = details.querySelector(".rows");
  const headings = start.querySelectorAll("th");
  const columns = JSON.parse(details.dataset.columns).map((name, at) => (
    { name, heading: headings[at].textContent, isNumber: headings[at].className === "number" }));
  const place = element("div");
  start.before(place);
  let rows = await load(details.dataset.whole).catch((error) => showError(place, error));
  if (!rows) return;
  start.remove();

  const search = element("input", { type: "search", placeholder: "Rows with these words", ariaLabel: "Search" });
  const table = new PagedTable(place, columns, () => {
    rows = table.ordered(rows);
    search.oninput();
  });
  const texts = new Map();
  const textOf = (row) => texts.get(row)
    ?? texts.set(row, columns.map(({ name }) => quantity(row, name)).join(" ").toLowerCase()).get(row);
  search.oninput = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    table.show(rows.filter((row) => words.every((word) => textOf(row).includes(word))));
  };
  table.controls.prepend(search);
  table.show(rows);
}

for (const details of document.querySelectorAll("details[data-whole]")) {
  details.addEventListener("toggle", () => showWhole(details), { once: true });
}
