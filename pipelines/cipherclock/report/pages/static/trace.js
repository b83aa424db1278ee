// From a case's number to its launches and their raw lines.
"use strict";

async function trace(row) {
  const dialog = document.getElementById("trace");
  const [heading, words, place] = dialog.querySelectorAll(":scope > :not(form)");
  const names = [row.implementation, row.algorithm, row.operation, row.setting, row.size];
  heading.textContent = `${names.filter(Boolean).join(", ")} on ${row.place}`;
  words.textContent = [row.time_ns && explained(row), row.note && `Note: ${row.note}.`].filter(Boolean).join(" ");
  place.replaceChildren();
  dialog.showModal();
  try {
    const launches = (await load(`explorer/launches-${row.part}.js`)).filter(({ id }) => id === row.id);
    launches.sort((a, b) => NATURAL.compare(a.launch, b.launch));
    place.replaceChildren(...launches.map((launch) => shownLaunch(launch, row)));
  } catch (error) {
    showError(place, error);
  }
}

function explained(row) {
  return `${quantity(row, "time_ns")} is the mean of these launches' times. `
    + "A launch's time is the total cost of its batches in use over their calls"
    + (row.clock_mhz ? `, converted to ${WHOLE.format(row.clock_mhz)} MHz. ` : ". ")
    + "In a raw line, each batch under “samples” begins with its calls, its start, and its wall time in nanoseconds.";
}

function shownLaunch(launch, row) {
  const time = quantity(launch, "time_ns") || (row.time_ns ? "left out, with too few undisturbed batches" : "no time");
  const source = launch.file ? `. Line ${launch.line} of ${launch.file}` : "";
  const check = launch.check ? `; checked by ${launch.check}` : "";
  return element("details", {},
    element("summary", {}, `Launch ${launch.launch}: ${time}${source}${check}`),
    element("pre", {}, launch.text || "No raw line of this launch is at hand, as when another tool measured it."));
}
