// From what was typed to what the API takes. `place` is what a refusal calls the box.
import { choices, label, labelAt, own, setting } from "./values.js";

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const AMBIGUOUS = /^[-+]?[1-9]\d{0,2},\d{3}$/; // in 1,234 the comma could be either kind of mark

/** With a point or a decimal comma. @param {string} typed @param {string} place */
export function number(typed, place) {
  const trimmed = typed.trim().replace("−", "-");
  const plain = trimmed.replace(",", ".");
  if (AMBIGUOUS.test(trimmed))
    throw new Error(`${place}: "${trimmed}" has two readings. Type ${trimmed.replace(",", "")} or ${plain}.`);
  if (!trimmed) throw new Error(`${place}: type a number such as 71.2.`);
  if (!DECIMAL.test(plain)) throw new Error(`${place}: type a number such as 71.2, not "${trimmed}".`);
  // JSON would send an infinity as null, which means not measured.
  if (!Number.isFinite(Number(plain))) throw new Error(`${place}: ${trimmed} is too large.`);
  return Number(plain);
}

/** As text, since JavaScript's numbers round those of over 15 digits. @param {string} typed @param {string} place */
export function wholeNumber(typed, place) {
  if (/^[-+]?\d+$/.test(typed.trim())) return String(BigInt(typed.trim()));
  const value = number(typed, place);
  if (!Number.isSafeInteger(value)) throw new Error(`${place}: type a whole number such as 12, not "${typed}".`);
  return String(value);
}

/**
 * Undefined for a blank box.
 * @template T
 * @param {(typed: string, place: string) => T} read
 * @param {string} typed
 * @param {string} place
 */
export function optional(read, typed, place) {
  return typed.trim() ? read(typed, place) : undefined;
}

/** Whether the text is another way to write a number, as 1,0 is for 1. @param {string} typed @param {Value} value */
function isSameNumber(typed, value) {
  const plain = typed.trim().replace(",", ".");
  if (!DECIMAL.test(plain) || AMBIGUOUS.test(typed.trim())) return false;
  return Number(plain) === Number(value.real ?? value.integer);
}

/**
 * The exact match, or else those that differ only in how they are written.
 * @param {Parameter} parameter
 * @param {string} typed
 */
function matchingChoices(parameter, typed) {
  const all = choices(parameter) ?? [];
  const exact = all.filter((value) => label(parameter, value) === typed);
  if (exact.length) return exact;
  const loose = typed.trim().toLowerCase();
  return all.filter((value) => setting(value).toLowerCase() === loose || isSameNumber(typed, value));
}

/**
 * @param {Parameter} parameter
 * @param {string} typed
 * @param {string} place
 * @returns {Value}
 */
export function valueOf(parameter, typed, place) {
  if (parameter.int_range) return { integer: wholeNumber(typed, place) };
  if (parameter.float_range) return { real: number(typed, place) };
  const found = matchingChoices(parameter, typed);
  if (found.length === 1) return found[0];
  throw new Error(`${place}: "${typed}" is ${found.length ? "more than one" : "none"} of its choices.`);
}

/** @param {Parameter} parameter @param {string} typed @param {Value} value It may be a retired choice. */
function standsFor(parameter, typed, value) {
  const wanted = label(parameter, value);
  if (typed === wanted) return true;
  if (!choices(parameter)) return isSameNumber(typed, value);
  return matchingChoices(parameter, typed).some((choice) => label(parameter, choice) === wanted);
}

/**
 * Whether a parameter applies, given each one's text.
 * @param {Definition} definition
 * @param {Parameter} parameter
 * @param {TextOf} textOf
 * @returns {boolean}
 */
export function isActive(definition, parameter, textOf) {
  return Object.entries(parameter.when).every(([name, { values }]) => {
    const parent = definition.parameters.find((each) => each.name === name);
    if (!parent || !isActive(definition, parent, textOf)) return false;
    return values.some((value) => standsFor(parent, textOf(name), value));
  });
}

/**
 * The settings that apply, except those that `stored` has already: to send these would undo a colleague's change.
 * @param {Definition} definition
 * @param {TextOf} textOf
 * @param {Point} stored
 * @returns {Point}
 */
export function pointOf(definition, textOf, stored = {}, place = "") {
  const entries = [];
  for (const parameter of definition.parameters) {
    const { name } = parameter;
    const isUnchanged = own(stored, name) && textOf(name) === labelAt(parameter, stored);
    if (!isUnchanged && isActive(definition, parameter, textOf))
      entries.push([name, valueOf(parameter, textOf(name), place + name)]);
  }
  return Object.fromEntries(entries);
}

/** @param {string[]} metrics @param {(metric: string) => number | undefined} read Undefined if not measured. */
export function resultOf(metrics, read) {
  const measured = [];
  const unmeasured = [];
  for (const metric of metrics) {
    const value = read(metric);
    if (value === undefined) unmeasured.push(metric);
    else measured.push([metric, value]);
  }
  return { metrics: Object.fromEntries(measured), unmeasured };
}
