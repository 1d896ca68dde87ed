// From a draft to the definition that the API takes. A refusal names the form's own boxes.
import { choicesOf, listText, valuesOf } from "./choice_lists.js";
import { isRange, nameOf } from "./draft.js";
import { number, optional, valueOf, wholeNumber } from "./parsing.js";
import { choices, isSame, own } from "./values.js";

const BARE_NAME = /^(?!(and|or|not|in)$)[\p{L}_][\p{L}\d_]*$/u; // any other needs back quotes in a rule
const SIGNS = new Map([
  ["≤", "<="],
  ["≥", ">="],
  ["≠", "!="],
  ["×", "*"],
  ["−", "-"],
]);
const QUOTED_OR_SIGN = /"[^"]*"|'[^']*'|`[^`]*`|[≤≥≠×−]/g;
const FINAL_DECIMAL_COMMA = /(?<=[<>=]\s*)-?\d+,\d+$/;

/** @param {...string} boxes */
const hasText = (...boxes) => boxes.some((typed) => typed.trim());

/** Rows with nothing in them are left out. @param {Draft} draft */
export function definitionOf(draft) {
  const rows = draft.parameters.filter((row) => hasText(row.name, isRange(row.kind) ? row.low + row.high : row.values));
  const results = draft.results.filter((row) =>
    hasText(row.name, row.target, row.atLeast, row.atMost, row.lowest, row.highest),
  );
  requireNames([...rows, ...results]);
  if (!rows.length) throw new Error("Add a parameter: something that you can set.");
  const parameters = rows.map(parameterOf);
  for (const [place, row] of rows.entries()) parameters[place].when = conditionsOf(row, parameters);
  return {
    parameters,
    ...goalsOf(results),
    constraints: draft.rules.split("\n").map(ruleOf).filter(Boolean),
    budget: optional(wholeNumber, draft.budget, "Budget"),
    lease: optional(number, draft.lease, "Lease"),
    seed: optional(wholeNumber, draft.seed, "Seed"),
    learn_from: draft.learnFrom,
  };
}

/** The files that go with it. @param {Draft} draft */
export function sheetsOf(draft) {
  const described = draft.parameters.filter((row) => row.kind === "categorical" && row.descriptors.name);
  const descriptors = Object.fromEntries(described.map((row) => [nameOf(row), requiredContent(row.descriptors)]));
  return { candidates: requiredContent(draft.candidates), descriptors };
}

/** @param {ChosenFile} file */
function requiredContent({ name, content }) {
  if (name && !content) throw new Error(`Choose ${name} again, or remove it. A reload keeps no files.`);
  return content;
}

/** A new name must differ from the others by more than its letter case. @param {(ParameterRow | ResultRow)[]} rows */
function requireNames(rows) {
  for (const [name, alike] of Map.groupBy(rows, (row) => row.name.trim().toLowerCase())) {
    if (!name) throw new Error(`A ${"goal" in alike[0] ? "result" : "parameter"} has values, and needs a name.`);
    const added = alike.findLast((row) => row.name !== row.stored?.name);
    if (added && alike.length > 1) throw new Error(`Two rows are named ${nameOf(added)}. Rename one, or remove it.`);
  }
}

/** Without its conditions, which need the other parameters. @param {ParameterRow} row @returns {Parameter} */
function parameterOf(row) {
  const name = nameOf(row);
  const body = isRange(row.kind) ? spanOf(row) : { values: choicesOf(row) };
  /** @type {Parameter} */
  const parameter = { name, [row.kind]: body, when: {}, fidelity: row.fidelity && row.kind !== "categorical" };
  if (hasText(row.guess)) parameter.guess = valueOf(parameter, row.guess, `${name}, first guess`);
  if (row.stored?.descriptors && parameter.categorical && !row.descriptors.name)
    parameter.descriptors = keptDescriptors(row.stored, parameter.categorical.values);
  return parameter;
}

/** @param {ParameterRow} row */
function spanOf({ name, kind, low, high, step, log, periodic }) {
  /** @type {(typed: string, place: string) => number | string} */
  const read = kind === "int_range" ? wholeNumber : number;
  const span = {
    low: read(low, `${name}, From`),
    high: read(high, `${name}, To`),
    step: optional(read, step, `${name}, Step`),
    log,
  };
  if (Number(span.low) > Number(span.high)) throw new Error(`${name}: From (${span.low}) is above To (${span.high}).`);
  if (log && Number(span.low) <= 0) throw new Error(`${name}: on a log scale, From must be above 0.`);
  return kind === "int_range" ? span : { ...span, periodic };
}

/** A new choice has none. @param {Parameter} stored @param {Value[]} values */
function keptDescriptors(stored, values) {
  const { columns = [], numbers = [] } = stored.descriptors ?? {};
  const known = choices(stored) ?? [];
  const rows = values.map((value) => {
    const place = known.findIndex((each) => isSame(each, value));
    if (place < 0) return columns.map(() => "NaN");
    return numbers.slice(place * columns.length, (place + 1) * columns.length);
  });
  return { columns, numbers: rows.flat() };
}

/** @param {ParameterRow} row @param {Parameter[]} parameters */
function conditionsOf(row, parameters) {
  const when = new Map();
  for (const condition of row.conditions) {
    const parent = parameters.find(({ name }) => name === condition.parent);
    if (!parent) throw new Error(`${row.name}: choose the parameter that it depends on.`);
    const place = `${row.name}, only when ${parent.name}`;
    if (when.has(parent.name)) throw new Error(`${place}: list all its values in one condition.`);
    // An untouched condition is not read again, since it may name a retired choice.
    const stored = own(row.stored?.when ?? {}, parent.name);
    const isUntouched = stored && condition.values === listText(stored.values, choices(parent));
    when.set(parent.name, isUntouched ? stored : { values: valuesOf(parent, condition.values, place) });
  }
  return Object.fromEntries(when);
}

/** @param {ResultRow[]} results */
function goalsOf(results) {
  /** @param {string} goal */
  const having = (goal) => results.filter((row) => row.goal === goal);
  const steering = results.filter((row) => row.goal !== "track");
  const costs = results.filter((row) => row.isCost);
  const bounded = results.filter((row) => hasText(row.lowest, row.highest));
  const limits = results.flatMap(limitsOf);
  if (!limits.length && !steering.length) throw new Error("Add a result with a goal or a limit.");
  if (having("explore").length && steering.length > 1)
    throw new Error("A study that maps one result can only record the others.");
  if (costs.length > 1) throw new Error("Only one result can be the cost.");
  return {
    minimize: having("minimize").map(nameOf),
    maximize: having("maximize").map(nameOf),
    explore: having("explore").map(nameOf)[0],
    track: having("track").map(nameOf),
    cost: costs.map(nameOf)[0],
    target: Object.fromEntries(having("target").map((row) => [nameOf(row), number(row.target, `${row.name}, Target`)])),
    bounds: Object.fromEntries(bounded.map((row) => [nameOf(row), boundsOf(row)])),
    outcome_constraints: limits,
  };
}

/** @param {ResultRow} row */
function boundsOf({ name, lowest, highest }) {
  return {
    low: optional(number, lowest, `${name}, Lowest possible`),
    high: optional(number, highest, `${name}, Highest possible`),
  };
}

/** @param {ResultRow} row */
function limitsOf(row) {
  const name = nameOf(row);
  const quoted = BARE_NAME.test(name) ? name : `\`${name}\``;
  const limits = [];
  if (hasText(row.atLeast)) limits.push(`${quoted} ${comparison(">", row.atLeast, `${name}, At least`)}`);
  if (hasText(row.atMost)) limits.push(`${quoted} ${comparison("<", row.atMost, `${name}, At most`)}`);
  return limits;
}

/**
 * A limit's box takes a number, with or without its sign: 2, < 2 or ≤ 2.
 * @param {"<" | ">"} strictSign
 * @param {string} typed
 * @param {string} place
 */
function comparison(strictSign, typed, place) {
  const plain = withPlainSigns(typed.trim());
  const given = [`${strictSign}=`, strictSign].find((sign) => plain.startsWith(sign)) ?? "";
  return `${given || `${strictSign}=`} ${number(plain.slice(given.length), place)}`;
}

/** @param {string} typed */
const withPlainSigns = (typed) => typed.replace(QUOTED_OR_SIGN, (found) => SIGNS.get(found) ?? found);

/** As people type it: with ≤, or a decimal comma at its end. @param {string} line */
function ruleOf(line) {
  return withPlainSigns(line.trim()).replace(FINAL_DECIMAL_COMMA, (typed) => String(number(typed, line)));
}
