// Finding rows by the words that they show.
"use strict";

const TERM = /(\d(?:[\d.,]*\d)?)\s*([kmg]i?b|b|[nµμum]?s)(?!\S)|\S+/g;
const literal = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Returns a test of whether a text has every term of the query. */
function matcher(query) {
  const patterns = [...query.toLowerCase().matchAll(TERM)].map(([word, amount, unit]) => {
    // A number stands whole and with its unit, so that 1 KiB is neither 16 KiB nor 0.1 KiB.
    const whole = (digits) => `(?<!\\d[.,]?)${literal(digits)}${digits.includes(".") ? "\\d*" : "(\\.0+)?(?![.,]?\\d)"}`;
    if (unit) return `${whole(amount)} ?${unit.replace(/^[μu]/, "µ")}(?![a-z])`;
    if (/^\d([\d.,]*\d)?$/.test(word)) return whole(word);
    // Names are written with and without hyphens, as in SHA-256 and sha256.
    return [...word.replace(/(?<=\w)-(?=\w)/g, "")].map(literal).join("-?");
  }).map((source) => new RegExp(source, "i"));
  return (text) => patterns.every((pattern) => pattern.test(text));
}
