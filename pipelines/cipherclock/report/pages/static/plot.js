// The explorer's plot: against size if the selection has several, and otherwise a dot for each case.
"use strict";

const TITLES = { time_ns: "time", rate_mb_per_s: "MB/s", cycles: "cycles", cycles_per_byte: "cycles per byte" };
const MOST_SERIES = 12, MOST_DOTS = 30;
const MARGIN = { t: 10, r: 10, b: 45, l: 70 };
// Okabe and Ito's, as in the figures.
const COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"];
const NAMING = ["implementation", "algorithm", "operation", "setting", "place"];

/** Plotly reads tags and entities in its text. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Returns a sentence that says what is drawn. */
function plot(place, rows, column) {
  const known = rows.filter((row) => row[column] !== null);
  const sized = known.filter((row) => row.size_bytes > 0);
  const isAgainstSize = known[0]?.size_bytes > 0 && sized.some((row) => row.size_bytes !== sized[0].size_bytes);
  const series = new Map(), most = isAgainstSize ? MOST_SERIES : MOST_DOTS;
  for (const row of isAgainstSize ? sized : known) {
    const key = isAgainstSize ? row.series : row.id;
    if (series.size < most && !series.has(key)) series.set(key, []);
    series.get(key)?.push(row);
  }
  const groups = [...series.values()];
  const drawn = groups.flat();
  const naming = isAgainstSize ? NAMING : [...NAMING, "size"];
  const differing = naming.filter((name) => drawn.some((row) => row[name] !== drawn[0][name]));
  const nameOf = (row, names) => names.map((name) => row[name]).filter(Boolean).join(", ");
  const label = (row) => plain(nameOf(row, differing) || row.implementation);

  const values = valueAxis(drawn, column);
  const [traces, layout] = (isAgainstSize ? againstSize : dots)(groups, column, label, values, place.clientWidth);
  const shared = { margin: MARGIN, font: { size: 12 }, hovermode: "closest" };
  place.style.height = `${layout.height}px`;
  Plotly.react(place, traces, { ...shared, ...layout }, { displayModeBar: false, responsive: true });

  if (!drawn.length) return "Nothing in the selection has this quantity.";
  const same = nameOf(drawn[0], naming.filter((name) => !differing.includes(name)));
  const left = drawn.length < rows.length
    ? `The plot has ${WHOLE.format(drawn.length)} of the ${WHOLE.format(rows.length)} selected cases; filter or sort to see others.`
    : "";
  return `${same && `All of these: ${same}. `}Bars are 95% intervals. A cross is a case that the audit excludes. ${left}`;
}

function againstSize(groups, column, label, values, widthPixels) {
  const traces = groups.map((group, at) => {
    const rows = group.toSorted((a, b) => a.size_bytes - b.size_bytes);
    return {
      ...points(rows, column, label, at), mode: "lines+markers", name: label(rows[0]),
      x: rows.map((row) => row.size_bytes), y: rows.map((row) => row[column]), error_y: bars(rows, column),
      line: { width: 1.5, dash: at < COLOURS.length ? "solid" : "dot" },
    };
  });
  const sizes = thinned([...new Set(traces.flatMap((trace) => trace.x))].sort((a, b) => a - b), widthPixels / 90);
  const isNarrow = widthPixels < 700, legendPixels = isNarrow ? 15 + 20 * groups.length : 0;
  return [traces, {
    xaxis: { type: "log", title: { text: "message size" }, tickvals: sizes, ticktext: sizes.map(size) },
    yaxis: values, showlegend: true, height: 360 + legendPixels, margin: { ...MARGIN, b: MARGIN.b + legendPixels },
    legend: isNarrow ? { orientation: "h", yref: "container", y: 0, yanchor: "bottom" } : {},
  }];
}

function dots(groups, column, label, values, widthPixels) {
  const rows = groups.flat();
  const places = rows.map((_, at) => at);
  const trace = {
    ...points(rows, column, label, 0), mode: "markers",
    x: rows.map((row) => row[column]), y: places, error_x: bars(rows, column),
  };
  const isNarrow = widthPixels < 700;
  const names = rows.map((row) => (isNarrow ? label(row).replaceAll(", ", ",<br>") : label(row)));
  const lines = Math.max(1, ...names.map((name) => name.split("<br>").length));
  return [[trace], {
    xaxis: values, showlegend: false, height: 90 + (6 + 15 * lines) * rows.length,
    yaxis: { tickvals: places, ticktext: names, range: [rows.length - 0.5, -0.5], automargin: true, zeroline: false },
  }];
}

function points(rows, column, label, colour) {
  return {
    type: "scatter", customdata: rows.map((row) => row.id), hoverinfo: "text",
    hovertext: rows.map((row) => `${label(row)}<br>${row.size} ${quantity(row, column)}`),
    marker: {
      color: COLOURS[colour % COLOURS.length], size: 7,
      symbol: rows.map((row) => (row.audit === "excluded" ? "x" : "circle")),
    },
  };
}

function bars(rows, column) {
  const margin = (end) => rows.map((row) => Math.abs((row[column + end] ?? row[column]) - row[column]));
  return { type: "data", array: margin("_high"), arrayminus: margin("_low"), thickness: 1, width: 2 };
}

/** Never so tight that noise looks like an effect, nor stretched by one vast interval. */
function valueAxis(rows, column) {
  const logs = rows.map((row) => Math.log10(row[column]));
  const [least, most] = rows.length ? [Math.min(...logs), Math.max(...logs)] : [0, 1];
  const margin = Math.max(0.15, (Math.log10(3) - (most - least)) / 2);
  const range = [least - margin, most + margin];
  const ticks = [];
  for (let power = Math.floor(range[0]); power <= range[1]; power++) {
    ticks.push(...(most - least > 2 ? [1] : [1, 2, 5]).map((step) => step * 10 ** power));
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
