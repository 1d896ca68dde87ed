// A study's settings and numbers: how they read, and how they are typed.
import { pairs } from "./controls.js";
import { h } from "./view.js";

const TYPED_DIGITS = 9; // more than this come from a program's arithmetic, not from a person or an instrument
const COMPUTED_DIGITS = 6;
const MOST_UNFOLDED = 12; // settings
const SCORE_OF_95 = 1.96;

/** As it was typed, so that it can be checked. @param {number | undefined} number */
export function measurement(number) {
  if (number === undefined) return "";
  const isTyped = Number(number.toPrecision(TYPED_DIGITS)) === number;
  return String(isTyped ? number : Number(number.toPrecision(COMPUTED_DIGITS)));
}

/** To the digits that show a tenth of the spread. @param {number} number @param {number} spread */
export function rounded(number, spread) {
  const unit = 10 ** (Math.floor(Math.log10(spread)) - 1);
  return unit > 0 ? String(Number((Math.round(number / unit) * unit).toPrecision(15))) : measurement(number);
}

/** The ends of the 95% interval, from quantiles at the normal scores -4, -3.75, ..., 4. @param {number[]} quantiles */
export function interval(quantiles) {
  const [low, high] = [-SCORE_OF_95, SCORE_OF_95].map((score) => {
    const place = (score + 4) * 4;
    const below = Math.floor(place);
    return quantiles[below] + (place - below) * (quantiles[below + 1] - quantiles[below]);
  });
  return { low, high };
}

/** @param {{ low: number, high: number }} ends */
export const range = ({ low, high }) => `${rounded(low, high - low)} to ${rounded(high, high - low)}`;

/** @param {Belief} belief */
export function expected({ mean, true_quantiles }) {
  const { low, high } = interval(true_quantiles);
  return rounded(mean, high - low);
}

/** @param {number | string} count @param {string} noun */
export const plural = (count, noun) => `${Number(count).toLocaleString("en")} ${noun}${Number(count) === 1 ? "" : "s"}`;
/** @param {string} stamp */
export const time = (stamp) => new Date(stamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
/** "STATE_RUNNING" is "running". @param {string} constant */
export const word = (constant) => constant.replace(/^[A-Z]+_/, "").toLowerCase();
/** Safe for a name such as "constructor". @template T @param {Record<string, T>} object @param {string} name */
export const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);
/** @param {Parameter} parameter */
export const choices = (parameter) => (parameter.categorical ?? parameter.ordinal)?.values;
/** @param {Definition} definition */
export const objectives = ({ minimize, maximize, target }) => [...minimize, ...maximize, ...Object.keys(target).sort()];

/** With every stored digit, since it is copied to the bench. @param {Value | undefined} value */
export const setting = (value) =>
  value === undefined ? "" : String(value.real ?? value.integer ?? value.text ?? value.flag ?? "(none)");

/** @param {Definition} definition @param {Point} point */
export function settings(definition, point) {
  const active = definition.parameters.filter(({ name }) => own(point, name));
  const list = pairs(active.map(({ name }) => [name, setting(point[name])]));
  return active.length > MOST_UNFOLDED ? h("details", h("summary", `The ${active.length} settings`), list) : list;
}

/** @param {string} typed @param {string} place What to call it in a refusal. */
export function number(typed, place) {
  const trimmed = typed.trim().replace("−", "-");
  const plain = trimmed.replace(",", ".");
  // In 1,234 the comma could be either kind of mark. Any other is a decimal one.
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(trimmed))
    throw new Error(`${place}: "${trimmed}" has two readings. Type ${trimmed.replace(",", "")} or ${plain}.`);
  if (!/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain))
    throw new Error(`${place}: type a number such as 71.2${trimmed && `, not "${trimmed}"`}.`);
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

/** @param {Parameter} parameter @param {string} typed @param {string} place @returns {Value} */
export function valueOf(parameter, typed, place) {
  const values = choices(parameter);
  if (!values) return parameter.int_range ? { integer: wholeNumber(typed, place) } : { real: number(typed, place) };
  const exact = values.filter((value) => setting(value) === typed);
  const loose = values.filter((value) => setting(value).toLowerCase() === typed.trim().toLowerCase());
  const found = exact.length ? exact : loose;
  if (found.length === 1) return found[0];
  throw new Error(`${place}: "${typed}" is ${found.length ? "more than one" : "none"} of its choices.`);
}

/**
 * Whether a parameter applies, given each one's text.
 * @param {Definition} definition @param {Parameter} parameter @param {(name: string) => string} textOf
 * @returns {boolean}
 */
export function isActive(definition, parameter, textOf) {
  return Object.entries(parameter.when).every(([name, { values }]) => {
    const parent = definition.parameters.find((each) => each.name === name);
    const isMet = values.some((value) => setting(value).toLowerCase() === textOf(name).trim().toLowerCase());
    return isMet && parent && isActive(definition, parent, textOf);
  });
}

/**
 * The parameters that apply, from each one's text.
 * @param {Definition} definition @param {(name: string) => string} textOf
 * @returns {Point}
 */
export function pointOf(definition, textOf, place = "") {
  const active = definition.parameters.filter((parameter) => isActive(definition, parameter, textOf));
  return Object.fromEntries(active.map((each) => [each.name, valueOf(each, textOf(each.name), place + each.name)]));
}
