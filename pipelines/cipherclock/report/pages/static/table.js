// A table of any length, which can be searched and sorted, and shows a page at a time.
"use strict";

const ROWS_PER_PAGE = 25, MOST_PRINTED_ROWS = 300;
const NATURAL = new Intl.Collator("en", { numeric: true });

/** Gives each cell its heading, which a narrow screen shows beside it. */
function labelCells(line, headings) {
  [...line.cells].forEach((cell, at) => (cell.dataset.heading = headings[at]));
  return line;
}

/** A row of data as a table's line. A column may have `className` and its own `cell(row)`. */
function dataLine(row, columns) {
  return element("tr", {}, ...columns.map(({ name, className = "", cell }) => {
    const content = cell?.(row) ?? quantity(row, name);
    const isLong = content.length > 32 && !className.includes("number");
    return element("td", { className: isLong ? `${className} long` : className }, content);
  }));
}

class PagedTable {
  /**
   * Takes over a table that has a heading for each of `columns`, which name fields of `rows`.
   * A view has `search`, `page`, and `sort`: a column's name, after a minus for the greatest first.
   * The reader's changes to it go to `onChange`, which shows the next view.
   */
  constructor(table, columns, rows, {
    line = (row) => dataLine(row, columns),
    text = (row) => columns.map(({ name }) => quantity(row, name)).join("\n"),
    onChange = (changes) => this.show({ ...this.view, ...changes }),
  } = {}) {
    Object.assign(this, { table, columns, all: rows, line, text, onChange, texts: new Map() });
    this.headings = [...table.tHead.rows[0].cells];
    this.headings.forEach((heading, at) => {
      const onclick = () => this.sort(columns[at].name);
      if (heading.textContent) heading.append(element("button", { type: "button", onclick }, ...heading.childNodes));
    });
    this.search = element("input", {
      type: "search", placeholder: "Search: gcm 1 KiB", ariaLabel: "Search the table",
      oninput: () => onChange({ search: this.search.value, page: 1 }),
    });
    this.status = element("span", { className: "status", role: "status" });
    [this.back, this.next] = [["Previous", -1], ["Next", 1]].map(([words, pages]) =>
      element("button", { type: "button", onclick: () => this.turn(pages) }, words));
    this.top = element("div", { className: "controls" }, this.search, this.status);
    this.pager = element("div", { className: "controls pager" }, this.back, this.next);
    this.box = table.closest(".rows");
    this.box.before(this.top);
    this.box.after(this.pager);
    addEventListener("beforeprint", () => this.draw(0, MOST_PRINTED_ROWS));
    addEventListener("afterprint", () => this.draw());
  }

  /** Shows the rows that pass `keep` and the view's search. They are then in `rows`. */
  show({ search = "", sort = "", page = 1 } = {}, keep = () => true) {
    // All are sorted, so that a filter need not sort again.
    if (sort !== this.view?.sort) this.sorted = sort ? this.all.toSorted(byColumn(sort)) : this.all;
    const matches = matcher(search);
    const textOf = (row) => this.texts.get(row) ?? this.texts.set(row, this.text(row)).get(row);
    this.rows = this.sorted.filter((row) => keep(row) && (!search || matches(textOf(row))));
    this.pages = Math.ceil(this.rows.length / ROWS_PER_PAGE);
    this.view = { search, sort, page: Math.max(1, Math.min(page, this.pages)) };
    if (this.search.value !== search) this.search.value = search;
    this.columns.forEach(({ name }, at) => {
      this.headings[at].ariaSort = sort === name ? "ascending" : sort === `-${name}` ? "descending" : null;
    });
    this.pager.hidden = this.pages < 2;
    this.back.disabled = this.view.page === 1;
    this.next.disabled = this.view.page >= this.pages;
    this.draw();
  }

  draw(start = (this.view.page - 1) * ROWS_PER_PAGE, count = ROWS_PER_PAGE) {
    const shown = this.rows.slice(start, start + count);
    const headings = this.headings.map((heading) => heading.textContent);
    this.table.tBodies[0].replaceChildren(...shown.map((row) => labelCells(this.line(row), headings)));
    const [first, last, all] = [start + 1, start + shown.length, this.rows.length].map(WHOLE.format);
    this.status.textContent = shown.length ? `Rows ${first} to ${last} of ${all}` : "No row matches.";
  }

  sort(name) {
    this.onChange({ sort: this.view.sort === name ? `-${name}` : name, page: 1 });
  }

  /** The buttons are at the table's end, and reading goes on at its start. */
  turn(pages) {
    this.onChange({ page: this.view.page + pages });
    this.box.focus({ preventScroll: true });
    this.top.scrollIntoView({ block: "nearest" });
  }
}

/** Numbers come before text, and empty cells are last in either direction. */
function byColumn(sort) {
  const [name, sign] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  const rank = (value) => ((value ?? "") === "" ? 2 : typeof value === "string" ? 1 : 0);
  return ({ [name]: a }, { [name]: b }) =>
    rank(a) - rank(b) || (a === b || rank(a) === 2 ? 0 : sign * (rank(a) ? NATURAL.compare(a, b) : a - b));
}
