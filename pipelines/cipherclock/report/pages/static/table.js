// A table of any length, which sorts, and shows a page at a time.
"use strict";

const ROWS_PER_PAGE = 100;
const NATURAL = new Intl.Collator("en", { numeric: true });

class PagedTable {
  /** Each column has a `name` and a `heading`, and may have `isNumber` and its own `cell(row)`. */
  constructor(place, columns, onSort = () => {}) {
    Object.assign(this, { columns, onSort, rows: [], start: 0, sorted: null });
    this.headings = columns.map((column, at) => {
      const button = element("button", { type: "button", onclick: () => this.sort(at) }, column.heading);
      return element("th", { className: column.isNumber ? "number" : "" }, button);
    });
    this.body = element("tbody");
    this.status = element("span", { className: "status", role: "status" });
    [this.back, this.next] = [["Previous", -1], ["Next", 1]].map(([words, pages]) =>
      element("button", { type: "button", onclick: () => this.turn(pages) }, words));
    this.controls = element("div", { className: "controls" }, this.back, this.next, this.status);
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    place.replaceChildren(this.controls, element("div", { className: "rows", tabIndex: 0 }, table));
  }

  /** Sorts all the rows that might be shown, so that a filter need not sort again. */
  ordered(rows) {
    if (!this.sorted) return rows;
    const { name, sign } = this.sorted;
    const isMissing = (value) => value === null || value === "";
    return rows.toSorted(({ [name]: a }, { [name]: b }) => {
      if (isMissing(a) || isMissing(b)) return isMissing(a) - isMissing(b);
      return sign * (a === b ? 0 : typeof a === "string" ? NATURAL.compare(a, b) : a - b);
    });
  }

  sort(at) {
    const { name } = this.columns[at];
    this.sorted = { name, sign: this.sorted?.name === name ? -this.sorted.sign : 1 };
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[at].setAttribute("aria-sort", this.sorted.sign > 0 ? "ascending" : "descending");
    this.onSort();
  }

  show(rows) {
    Object.assign(this, { rows, start: 0 });
    this.turn(0);
  }

  turn(pages) {
    this.start += pages * ROWS_PER_PAGE;
    const shown = this.rows.slice(this.start, this.start + ROWS_PER_PAGE);
    this.body.replaceChildren(...shown.map((row) =>
      element("tr", {}, ...this.columns.map((column) => {
        const content = column.cell?.(row) ?? quantity(row, column.name);
        const className = column.isNumber ? "number" : content.length > 32 ? "long" : "";
        return element("td", { className }, content);
      }))));
    const [first, last, all] = [this.start + 1, this.start + shown.length, this.rows.length].map(WHOLE.format);
    this.status.textContent = shown.length ? `Rows ${first} to ${last} of ${all}` : "No row matches.";
    this.back.disabled = this.start === 0;
    this.next.disabled = this.start + shown.length >= this.rows.length;
  }
}
