// How a study's settings and numbers read. parsing.js goes the other way.

const TYPED_DIGITS = 9; // more than this come from a program's arithmetic, not from a person or an instrument
const COMPUTED_DIGITS = 6;
const EXACT_DIGITS = 15; // that a double always holds
const SCORE_OF_95 = 1.96;
const LOWEST_SCORE = -4; // a belief's quantiles are at the normal scores -4, -3.75, ..., 4
const SCORE_STEP = 0.25;
const BOUND_SIGN = /^[<>≤≥~]=?/;

/** As it was typed, so that it can be checked. @param {number} number */
export function measurement(number) {
  const isTyped = Number(number.toPrecision(TYPED_DIGITS)) === number;
  return String(isTyped ? number : Number(number.toPrecision(COMPUTED_DIGITS)));
}

/** The attr in which the server keeps a result that was written as a bound, such as >2. @param {string} metric */
export const boundAttr = (metric) => `${metric} as written`;

/**
 * A trial's result, with its sign if it is only a bound.
 * @param {Trial} trial
 * @param {string} metric
 * @param {(number: number) => string} format
 */
export function measured(trial, metric, format = measurement) {
  const value = own(trial.metrics, metric);
  if (value === undefined) return "";
  const written = setting(own(trial.attrs, boundAttr(metric)));
  const sign = written.match(BOUND_SIGN)?.[0] ?? "";
  return sign + format(value);
}

/** To the digits that show a tenth of the spread. @param {number} number @param {number} spread */
export function rounded(number, spread) {
  const unit = 10 ** (Math.floor(Math.log10(spread)) - 1);
  if (!(unit > 0)) return measurement(number);
  const nearest = Math.round(number / unit) * unit;
  return String(Number(nearest.toPrecision(EXACT_DIGITS)));
}

/** @param {number[]} quantiles @param {number} score */
function quantileAt(quantiles, score) {
  const place = (score - LOWEST_SCORE) / SCORE_STEP;
  const below = Math.floor(place);
  return quantiles[below] + (place - below) * (quantiles[below + 1] - quantiles[below]);
}

/** The ends of a belief's 95% interval. @param {number[]} quantiles */
export function interval(quantiles) {
  return { low: quantileAt(quantiles, -SCORE_OF_95), high: quantileAt(quantiles, SCORE_OF_95) };
}

/** @param {{ low: number, high: number }} ends */
export const range = ({ low, high }) => `${rounded(low, high - low)} to ${rounded(high, high - low)}`;

/** @param {Belief} belief */
export function expected({ mean, true_quantiles }) {
  const { low, high } = interval(true_quantiles);
  return rounded(mean, high - low);
}

/** With every stored digit, since it is copied to the bench. @param {Value | undefined} value */
export function setting(value) {
  if (value === undefined) return "";
  return String(value.real ?? value.integer ?? value.text ?? value.flag ?? "(none)");
}

/**
 * Whether it is text that reads like another choice, as "1" does beside 1.
 * @param {Value} value
 * @param {Value[]} all
 */
export function hasLookalike({ text }, all) {
  return text !== undefined && all.some((other) => other.text === undefined && setting(other) === text);
}

/** A setting, in quotes if that tells it from another choice. @param {Parameter} parameter @param {Value} [value] */
export function label(parameter, value) {
  return value && hasLookalike(value, choices(parameter) ?? []) ? `"${value.text}"` : setting(value);
}

/** Blank if the parameter does not apply there. @param {Parameter} parameter @param {Point} point */
export const labelAt = (parameter, point) => label(parameter, own(point, parameter.name));

/** @param {number | string} count @param {string} noun */
export function plural(count, noun) {
  const ending = Number(count) === 1 ? "" : "s";
  return `${Number(count).toLocaleString("en")} ${noun}${ending}`;
}

/** @param {string} stamp */
export const time = (stamp) => new Date(stamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** "STATE_RUNNING" is "running". @param {string} constant */
export const word = (constant) => constant.replace(/^[A-Z]+_/, "").toLowerCase();

/** @param {Parameter} parameter */
export const choices = (parameter) => (parameter.categorical ?? parameter.ordinal)?.values;

/** @param {Definition} definition */
export const objectives = ({ minimize, maximize, target }) => [...minimize, ...maximize, ...Object.keys(target).sort()];

/** @param {Definition} definition */
export const parameterNames = (definition) => definition.parameters.map(({ name }) => name);

/**
 * Safe for a name such as "constructor".
 * @template T
 * @param {Record<string, T>} object
 * @param {string} name
 */
export const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);

/** An object in which no name, not even "constructor", means anything else. @param {[string, any][]} entries */
export const named = (entries = []) => Object.assign(Object.create(null), Object.fromEntries(entries));

/** @param {unknown} a @param {unknown} b */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
