// The explorer's plot: against size if the selection has several, and otherwise a dot for each case.
"use strict";

const TITLES = { time_ns: "time", rate_mb_per_s: "MB/s", cycles: "cycles", cycles_per_byte: "cycles per byte" };
const MOST_SERIES = 12, MOST_DOTS = 30;
const MARGIN = { t: 10, r: 10, b: 45, l: 70 };
const NAMING = ["implementation", "algorithm", "operation", "setting", "place"];
// Plotly's names for matplotlib's markers.
const SYMBOLS = {
  o: "circle", p: "pentagon", s: "square", "^": "triangle-up", X: "hourglass", D: "diamond", P: "cross", v: "triangle-down",
  "*": "star", H: "hexagon2", 8: "octagon", "<": "triangle-left", ">": "triangle-right", h: "hexagon", d: "diamond-tall",
};
const DASHES = ["solid", "dot", "dash", "dashdot"], FILLS = ["", "-open", "-open-dot"];
const NARROW_PIXELS = 700;

/** Plotly reads tags and entities in its text. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

class Plot {
  /** `looks` are each library's colour and marker in the chapters. `onClick` gets a case's id. */
  constructor(place, looks, onClick) {
    Object.assign(this, { place, onClick, looks: new Map(looks.map((look) => [look.name, look])) });
  }

  /** Returns a sentence that says what is drawn. */
  show(rows, column) {
    const known = rows.filter((row) => row[column] !== null);
    // Lines have no order, so the table's does not choose them.
    const usual = known.toSorted((a, b) => a.id - b.id), sized = usual.filter((row) => row.size_bytes > 0);
    const isAgainstSize = usual[0]?.size_bytes > 0 && sized.some((row) => row.size_bytes !== sized[0].size_bytes);
    const series = new Map(), most = isAgainstSize ? MOST_SERIES : MOST_DOTS;
    for (const row of isAgainstSize ? sized : known) {
      const key = isAgainstSize ? row.series : row.id;
      if (series.size < most && !series.has(key)) series.set(key, []);
      series.get(key)?.push(row);
    }
    const groups = [...series.values()];
    const drawn = groups.flat();
    this.place.hidden = !drawn.length;
    if (!drawn.length) return rows.length ? "Nothing in the selection has this quantity." : "";

    const naming = isAgainstSize ? NAMING : [...NAMING, "size"];
    const differing = naming.filter((name) => drawn.some((row) => row[name] !== drawn[0][name]));
    const nameOf = (row, names) => names.map((name) => row[name]).filter(Boolean).join(", ");
    const label = (row) => plain(nameOf(row, differing) || row.implementation);
    const values = valueAxis(drawn, column, this.isNarrow && !isAgainstSize ? 1 : 2);
    const [traces, layout] = this[isAgainstSize ? "againstSize" : "dots"](groups, column, label, values);
    // On a phone a finger must scroll the page.
    const shared = { margin: MARGIN, font: { size: 12 }, hovermode: "closest", dragmode: this.isNarrow ? false : "zoom" };
    this.place.style.height = `${layout.height}px`;
    // Plotly.react would keep room for the last legend, and fail where the next plot is lower than that.
    Plotly.newPlot(this.place, traces, { ...shared, ...layout }, { displayModeBar: false, responsive: true });
    this.place.on("plotly_click", ({ points: [point] }) => this.onClick(point.customdata));

    const same = nameOf(drawn[0], naming.filter((name) => !differing.includes(name)));
    return [
      same && `All of these: ${same}.`,
      "Bars are 95% intervals.",
      drawn.some((row) => row.audit === "excluded") && "An × is a case that the audit excludes.",
      drawn.length < rows.length
        && `The plot has ${WHOLE.format(drawn.length)} of the ${WHOLE.format(rows.length)} selected cases; filter to see others.`,
    ].filter(Boolean).join(" ");
  }

  get isNarrow() {
    return this.place.clientWidth < NARROW_PIXELS;
  }

  wrapped(text, narrowCharacters) {
    const line = new RegExp(`\\S.{0,${narrowCharacters - 1}}(?!\\S)|\\S+`, "g");
    return this.isNarrow ? text.match(line).join("<br>") : text;
  }

  /** The colour says which library, and the line and the marker's fill which task. */
  againstSize(groups, column, label, values) {
    const tasks = [...new Set(groups.map(([row]) => row.task))];
    const traces = groups.map((group) => {
      const rows = group.toSorted((a, b) => a.size_bytes - b.size_bytes), at = tasks.indexOf(rows[0].task);
      const color = this.looks.get(rows[0].implementation).colour;
      return {
        ...this.points(rows, column, label, FILLS[at % FILLS.length]), mode: "lines+markers", name: this.wrapped(label(rows[0]), 42),
        x: rows.map((row) => row.size_bytes), y: rows.map((row) => row[column]), error_y: { ...bars(rows, column), color },
        line: { color, width: 1.5, dash: DASHES[at % DASHES.length] },
      };
    });
    const all = [...new Set(traces.flatMap((trace) => trace.x))].sort((a, b) => a - b);
    const sizes = thinned(all, this.place.clientWidth / 90), lines = traces.flatMap(({ name }) => name.split("<br>"));
    const legendPixels = this.isNarrow ? 15 + 20 * lines.length : 0;
    return [traces, {
      xaxis: { type: "log", title: { text: "message size" }, tickvals: sizes, ticktext: sizes.map(size) },
      yaxis: values, showlegend: true, height: 360 + legendPixels, margin: { ...MARGIN, b: MARGIN.b + legendPixels },
      legend: this.isNarrow ? { orientation: "h", xref: "container", x: 0, yref: "container", y: 0, yanchor: "bottom" } : {},
    }];
  }

  dots(groups, column, label, values) {
    const rows = groups.flat();
    const places = rows.map((_, at) => at);
    const trace = {
      ...this.points(rows, column, label), mode: "markers",
      x: rows.map((row) => row[column]), y: places, error_x: { ...bars(rows, column), color: "#4d5761" },
    };
    const names = rows.map((row) => this.wrapped(label(row), 22));
    const lines = Math.max(1, ...names.map((name) => name.split("<br>").length));
    return [[trace], {
      xaxis: values, showlegend: false, height: 90 + (6 + 15 * lines) * rows.length,
      yaxis: { tickvals: places, ticktext: names, range: [rows.length - 0.5, -0.5], automargin: true, zeroline: false },
    }];
  }

  points(rows, column, label, fill = "") {
    const looks = rows.map((row) => this.looks.get(row.implementation));
    return {
      type: "scatter", customdata: rows.map((row) => row.id), hoverinfo: "text",
      hovertext: rows.map((row) => `${label(row)}<br>${row.size} ${quantity(row, column)}`),
      marker: {
        color: looks.map((look) => look.colour), size: 8, line: { width: fill ? 1.5 : 0 },
        symbol: rows.map((row, at) => (row.audit === "excluded" ? "x" : SYMBOLS[looks[at].marker] + fill)),
      },
    };
  }
}

function bars(rows, column) {
  const margin = (end) => rows.map((row) => Math.abs((row[column + end] ?? row[column]) - row[column]));
  return { type: "data", array: margin("_high"), arrayminus: margin("_low"), thickness: 1, width: 2 };
}

/** Never so tight that noise looks like an effect, nor stretched by one vast interval. */
function valueAxis(rows, column, mostFineDecades) {
  const logs = rows.map((row) => Math.log10(row[column]));
  const [least, most] = rows.length ? [Math.min(...logs), Math.max(...logs)] : [0, 1];
  const margin = Math.max(0.15, (Math.log10(3) - (most - least)) / 2);
  const range = [least - margin, most + margin];
  const ticks = [];
  for (let power = Math.floor(range[0]); power <= range[1]; power++) {
    ticks.push(...(most - least > mostFineDecades ? [1] : [1, 2, 5]).map((step) => step * 10 ** power));
  }
  const isTime = column === "time_ns";
  const text = (value) => {
    const [scale, unit] = isTime ? unitFor(value, TIME_UNITS) : [1, ""];
    return `${(value / scale).toLocaleString("en", { maximumSignificantDigits: 2 })} ${unit}`;
  };
  const title = { text: TITLES[column], standoff: 8 };
  return { type: "log", range, title, tickvals: ticks, ticktext: ticks.map(text), automargin: true };
}

const thinned = (values, most) => values.filter((_, at) => at % Math.ceil(values.length / most) === 0);
