// A study's parameters and numbers: how they read, and how they are typed.
import { element, labelled, numberInput, options, pairs } from "./dom.js";

export function digits(number, count = 4) {
  const size = Math.abs(number);
  if (size !== 0 && (size < 1e-3 || size >= 1e7)) return number.toExponential(count - 2).replace(/\.?0+e/, "e");
  return String(Number(number.toPrecision(Math.max(count, Math.ceil(Math.log10(size + 1))))));
}

// More digits than this come from a program's arithmetic, not from a person or an instrument.
const TYPED_DIGITS = 9;

// As it was typed, so that it can be checked.
export const measurement = (number) =>
  Number(number.toPrecision(TYPED_DIGITS)) === number ? String(number) : digits(number);

export const plural = (count, noun) => `${Number(count).toLocaleString("en")} ${noun}${Number(count) === 1 ? "" : "s"}`;
export const time = (stamp) => new Date(stamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const word = (constant) => constant.replace(/^[A-Z]+_/, "").toLowerCase();
export const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);
export const exact = (value) => String(value.real ?? value.integer ?? value.text ?? value.flag ?? "none");
// A setting is copied to the bench, so it has every stored digit.
export const setting = (value) => (value === undefined ? "" : exact(value));
export const rounded = (value) => ("real" in value ? digits(value.real) : exact(value));
export const choices = (parameter) => (parameter.categorical ?? parameter.ordinal)?.values;
export const objectives = (definition) => [
  ...definition.minimize,
  ...definition.maximize,
  ...Object.keys(definition.target).toSorted(),
];
export const targets = (definition) => (definition.explore ? [definition.explore] : objectives(definition));

// A belief's quantiles lie at the normal scores -4, -3.75, ..., 4.
export function interval(quantiles) {
  const at = (score, place = (score + 4) * 4, below = Math.floor(place)) =>
    quantiles[below] + (place - below) * (quantiles[below + 1] - quantiles[below]);
  return range(at(-1.96), at(1.96));
}

export function range(low, high) {
  const count = Math.min(Math.max(Math.ceil(Math.log10(Math.abs(high) / (high - low) || 1)) + 1, 3), 7);
  return `${digits(low, count)} to ${digits(high, count)}`;
}

export function goal(definition) {
  const verbs = ["maximize", "minimize"].flatMap((verb) => definition[verb].map((metric) => `${verb} ${metric}`));
  verbs.push(...Object.entries(definition.target).map(([metric, value]) => `${metric} at ${value}`));
  return definition.explore ? `map ${definition.explore}` : verbs.join(", ") || "meet the limits";
}

export function settings(definition, params) {
  const active = definition.parameters.filter(({ name }) => own(params, name));
  return pairs(active.map(({ name }) => [name, setting(params[name])]));
}

export function number(typed, name) {
  const trimmed = typed.trim();
  // 1,234 could be either kind of mark; any other comma is a decimal one.
  const plain = trimmed.replace(",", ".");
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(trimmed))
    throw new Error(`${name}: "${trimmed}" has two readings. Type ${trimmed.replace(",", "")} or ${plain}.`);
  if (!/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain))
    throw new Error(`${name}: type a number such as 71.2, not "${typed}".`);
  const value = Number(plain);
  // JSON would send an infinity as null, which means not measured.
  if (!Number.isFinite(value)) throw new Error(`${name}: ${trimmed} is too large.`);
  return value;
}

// As text, since JavaScript's numbers round those of over 15 digits.
export function wholeNumber(typed, name) {
  if (/^[-+]?\d+$/.test(typed.trim())) return String(BigInt(typed.trim()));
  const value = number(typed, name);
  if (!Number.isSafeInteger(value)) throw new Error(`${name}: type a whole number such as 12, not "${typed}".`);
  return String(value);
}

// A blank box is a metric that was not measured.
export const reading = (metric, box) => (box.value.trim() ? number(box.value, metric) : undefined);

export function result(boxes) {
  const readings = boxes.map(([metric, box]) => [metric, reading(metric, box)]);
  const metrics = Object.fromEntries(readings.filter(([, value]) => value !== undefined));
  const unmeasured = readings.filter(([, value]) => value === undefined).map(([metric]) => metric);
  return { metrics, unmeasured };
}

// Fields for a point, and a function that reads its active parameters.
export function pointFields(definition, start) {
  const fields = new Map(
    definition.parameters.map((parameter) => [parameter.name, field(parameter, own(start, parameter.name))]),
  );
  const isActive = ({ when }) =>
    Object.entries(when).every(([name, { values }]) => {
      const parent = fields.get(name);
      return isActive(parent.parameter) && values.map(exact).includes(exact(parent.read()));
    });
  const read = () =>
    Object.fromEntries(
      [...fields].filter(([, each]) => isActive(each.parameter)).map(([name, each]) => [name, each.read()]),
    );
  return [[...fields].map(([name, { control }]) => labelled(name, control)), read];
}

function field(parameter, start) {
  const values = choices(parameter);
  if (values) {
    const control = element("select", options(values.map(exact)));
    control.selectedIndex = Math.max(
      values.findIndex((value) => JSON.stringify(value) === JSON.stringify(start)),
      0,
    );
    return { parameter, control, read: () => values[control.selectedIndex] };
  }
  const control = numberInput({ value: start ? setting(start) : (parameter.float_range ?? parameter.int_range).low });
  const read = () =>
    parameter.int_range
      ? { integer: wholeNumber(control.value, parameter.name) }
      : { real: number(control.value, parameter.name) };
  return { parameter, control, read };
}
