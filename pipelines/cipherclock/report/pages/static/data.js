// Loading the report's data, and showing values as the notebooks' tables do.
"use strict";

/** An element with properties and children. Text among the children stays text. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The rows of a file that `pack` in data.py wrote, as objects. */
async function load(path) {
  const script = element("script", { src: path });
  await new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = () => reject(new Error(`${path} is missing. Copy the report's whole folder.`));
    document.head.append(script);
  });
  script.remove();
  const text = atob(script.packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { columns, data } = await new Response(stream).json();
  return data.map((values) => {
    const row = {};
    columns.forEach((name, at) => (row[name] = values[at]));
    return row;
  });
}

function showError(place, error) {
  place.replaceChildren(element("p", { className: "notice" }, error.message));
}

const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
const SIZE_UNITS = [[2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "B"]];
const WHOLE_UNITS = [[2 ** 20, "MiB"], [2 ** 10, "KiB"], [1e6, "MB"], [1e3, "kB"], [1, "B"]];
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

const unitFor = (value, units) => units.find(([scale]) => Math.abs(value) >= scale) ?? units.at(-1);

/** Three significant digits, or every whole one. */
function number(value) {
  if (value === 0) return "0";
  if (Math.abs(value) < 1e-4) return value.toExponential(1);
  return Math.abs(value) >= 100 ? WHOLE.format(value) : value.toPrecision(3);
}

function size(sizeBytes) {
  if (!sizeBytes) return "";
  const [scale, unit] = WHOLE_UNITS.find(([each]) => sizeBytes % each === 0);
  return `${sizeBytes / scale} ${unit}`;
}

/** A row's value in the unit that suits it, with its interval if it has one. */
function quantity(row, column) {
  const [value, low, high] = ["", "_low", "_high"].map((end) => row[column + end]);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value ?? "";
  const hasInterval = typeof low === "number" && typeof high === "number";
  const isTime = column.endsWith("_ns"), isSize = column.endsWith("_bytes");
  if (Number.isInteger(value) && !hasInterval && !isTime) return isSize ? size(value) : WHOLE.format(value);
  const [scale, unit] = isTime || isSize ? unitFor(value, isTime ? TIME_UNITS : SIZE_UNITS) : [1, ""];
  const text = `${number(value / scale)} ${unit}`.trim();
  return hasInterval ? `${text} (${number(low / scale)} to ${number(high / scale)})` : text;
}
