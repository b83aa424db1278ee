// The explorer's state, which lives in the page's address, so that Back and a copied link work.
"use strict";

// Each filter's name in the address, and the field that it reads.
const FILTERS = {
  device: "place", library: "library", algorithm: "algorithm", operation: "operation", size: "size", experiment: "trial",
};
const SETTINGS = { search: "", sort: "", page: "1", plot: "time_ns", case: "" };

const addressed = () => new URLSearchParams(location.hash.slice(1));

/** Gives these names new values in the address, as a step that Back undoes. */
function changeAddress(changes) {
  const address = addressed();
  for (const [name, values] of Object.entries(changes)) {
    address.delete(name);
    [values].flat().filter((value) => `${value}` !== SETTINGS[name]).forEach((value) => address.append(name, value));
  }
  if (`${address}` === `${addressed()}`) return;
  const step = { set: Object.keys(changes).filter((name) => address.has(name)) };
  // One search is one step, however many keys it takes.
  const isTyping = step.set.includes("search") && cameBy("search");
  history[isTyping ? "replaceState" : "pushState"](step, "", `#${address}`);
}

/** Whether the last step gave this name a value. */
const cameBy = (name) => history.state?.set.includes(name);

/**
 * The state in the address, and `complaints` about what could not be understood.
 * `choices` has a map for each filter, from its values to their other spellings. `allowed` tests a setting.
 */
function readAddress(choices, allowed) {
  const state = { ...SETTINGS, ...Object.fromEntries(Object.keys(FILTERS).map((name) => [name, []])), complaints: [] };
  for (const [name, given] of addressed()) {
    if (Object.hasOwn(FILTERS, name)) {
      const found = meant(given, choices[name]);
      // It stays a filter, or other cases' numbers could be taken for its own.
      state[name].push(...(found.length ? found : [given]));
      if (!found.length) state.complaints.push(`No case has the ${name} “${given}”. Choose from the menu, or clear the filters.`);
    } else if (Object.hasOwn(SETTINGS, name) && allowed[name](given)) {
      state[name] = given;
    } else {
      state.complaints.push(`“${name}=${given}” in the address means nothing here, and is ignored.`);
    }
  }
  return state;
}

function meant(given, spellings) {
  if (spellings.has(given)) return [given];
  const bare = (text) => text.toLowerCase().replace(/[\s_+-]/g, "");
  return [...spellings].filter((names) => names.some((name) => bare(name) === bare(given))).map(([value]) => value);
}
