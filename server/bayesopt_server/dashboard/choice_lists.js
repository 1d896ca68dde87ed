// Choices in one box, with semicolons between. A comma may be part of a choice, as in 1,4-dioxane.
import { number, valueOf } from "./parsing.js";
import { choices, hasLookalike, setting } from "./values.js";

const ITEM = /\s*("(?:[^"]|"")*"(?=\s*(?:;|$))|[^;]+)/g;
const QUOTED = /^"(.*)"$/s;
const NEEDS_QUOTES = /;|^["\s]|\s$|^$/;
const NUMERAL = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d{1,2})?$/; // 007 is a label
const FLAG = /^(true|false)$/;
const NONE = setting({});

/** @param {Value} value @param {Value[]} all */
function itemOf(value, all) {
  const text = setting(value);
  return NEEDS_QUOTES.test(text) || hasLookalike(value, all) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {Value[]} values @param {Value[]} all The parameter's choices, if these are only some. */
export const listText = (values, all = values) => values.map((value) => itemOf(value, all)).join("; ");

/** Each keeps any quotes. @param {string} typed */
export const itemsOf = (typed) => [...typed.matchAll(ITEM)].map(([, item]) => item.trim()).filter(Boolean);

/** @param {string} item */
const unquoted = (item) => item.match(QUOTED)?.[1].replaceAll('""', '"') ?? item;

/** @param {Value} value */
const isNumber = (value) => value.real !== undefined || value.integer !== undefined;

/** A stored choice keeps its type, and a new one follows the others. @param {ParameterRow} row @returns {Value[]} */
export function choicesOf({ name, kind, values, stored }) {
  const known = (stored && choices(stored)) ?? [];
  // A text box drops line breaks.
  const knownByItem = new Map(known.map((value) => [itemOf(value, known).replace(/[\r\n]/g, ""), value]));
  const items = itemsOf(values.replace(/[\r\n]/g, ""));
  if (!items.length) throw new Error(`${name}: type its choices, as in water; ethanol.`);

  // Only among ordered choices is 1,2 sure to be a number, and not the places on a ring.
  /** @param {string} item */
  const numeral = (item) => (kind === "ordinal" ? item.replace(",", ".") : item);
  const takesNumbers = known.length ? known.some(isNumber) : areNumbers(items.map(numeral));
  const takesReals = known.length > 0 && known.every((value) => value.real !== undefined);
  const takesFlags = items.every((item) => FLAG.test(item) || item === NONE);

  return items.map((item) => {
    const same = knownByItem.get(item);
    if (same) return same;
    if (QUOTED.test(item)) return { text: unquoted(item) };
    if (item === NONE) return {};
    if (takesFlags) return { flag: item === "true" };
    if (/,\s/.test(item) || (items.length === 1 && item.includes(",")))
      throw new Error(`${name}: put semicolons between the choices, or quotes around one that holds a comma.`);
    if (!takesNumbers || !NUMERAL.test(numeral(item))) return { text: item };
    return /^-?\d+$/.test(item) && !takesReals ? { integer: item } : { real: number(item, name) };
  });
}

/** 3.1 and 3.10 side by side are labels. @param {string[]} items */
function areNumbers(items) {
  const given = items.filter((item) => item !== NONE);
  return given.every((item) => NUMERAL.test(item)) && new Set(given.map(Number)).size === new Set(given).size;
}

/**
 * Some of a parameter's values.
 * @param {Parameter} parameter
 * @param {string} typed
 * @param {string} place
 */
export function valuesOf(parameter, typed, place) {
  const all = choices(parameter) ?? [];
  return itemsOf(typed).map(
    (item) => all.find((value) => itemOf(value, all) === item) ?? valueOf(parameter, unquoted(item), place),
  );
}
