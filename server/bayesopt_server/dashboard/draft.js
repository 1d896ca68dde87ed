// A definition as its form holds it, in text; and the way from one to the other.
import { choices, number, own, setting, valueOf, wholeNumber } from "./values.js";

/** @typedef {ReturnType<typeof blankParameter>} ParameterRow */
/** @typedef {ReturnType<typeof blankResult>} ResultRow */
/** @typedef {ReturnType<typeof blankDraft>} Draft */

const NO_FILE = { name: "", content: "" };

export const blankParameter = () => ({
  name: "",
  kind: "float_range",
  low: "",
  high: "",
  step: "",
  log: false,
  periodic: false,
  values: "",
  guess: "",
  fidelity: false,
  backfill: "",
  descriptors: NO_FILE,
  conditions: /** @type {{ parent: string, values: string }[]} */ ([]),
  stored: /** @type {Parameter | undefined} */ (undefined), // what the row was made from
});

export const blankResult = (goal = "maximize") => ({
  name: "",
  goal,
  target: "",
  atLeast: "",
  atMost: "",
  lowest: "",
  highest: "",
  isCost: false,
  stored: /** @type {string | undefined} */ (undefined), // the name that it had
});

export const blankDraft = () => ({
  name: "",
  results: [blankResult()],
  parameters: [blankParameter()],
  rules: "",
  budget: "",
  lease: "",
  seed: "",
  learnFrom: /** @type {Record<string, boolean>} */ ({}),
  candidates: NO_FILE,
  liftsCandidates: false,
});

/** @param {string} kind */
export const isRange = (kind) => kind.endsWith("_range");
/** @param {unknown} value */
const text = (value) => String(value ?? "");

/** @param {Study} study @returns {Draft} */
export function draftOf({ definition, limits }) {
  const goals = {
    minimize: definition.minimize,
    maximize: definition.maximize,
    target: Object.keys(definition.target),
    explore: definition.explore ? [definition.explore] : [],
    track: [...Object.keys(limits), ...(definition.cost ? [definition.cost] : []), ...definition.track],
  };
  const results = [...new Set(Object.values(goals).flat())].map((name) => ({
    name,
    stored: name,
    goal: Object.entries(goals).find(([, names]) => names.includes(name))?.[0] ?? "track",
    target: text(own(definition.target, name)),
    atLeast: limitText(own(limits, name)?.low, ">"),
    atMost: limitText(own(limits, name)?.high, "<"),
    lowest: text(own(definition.bounds, name)?.low),
    highest: text(own(definition.bounds, name)?.high),
    isCost: definition.cost === name,
  }));
  const rules = {
    rules: definition.constraints.join("\n"),
    budget: text(definition.budget),
    lease: text(definition.lease),
  };
  return { ...blankDraft(), ...rules, results, parameters: definition.parameters.map(parameterRow) };
}

/** A strict limit lies one bit from its number. @param {number | undefined} limit @param {string} strictSign */
function limitText(limit, strictSign) {
  if (limit === undefined) return "";
  const round = Math.abs(limit) === Number.MIN_VALUE ? 0 : Number(limit.toPrecision(15));
  const isStrict =
    round !== limit && Math.abs(round - limit) <= Math.max(Number.EPSILON * Math.abs(round), Number.MIN_VALUE);
  return isStrict ? `${strictSign} ${round}` : String(limit);
}

/** @param {Parameter} stored @returns {ParameterRow} */
function parameterRow(stored) {
  const span = stored.float_range ?? stored.int_range;
  return {
    ...blankParameter(),
    stored,
    name: stored.name,
    kind: ["float_range", "int_range", "ordinal", "categorical"].find((kind) => kind in stored) ?? "",
    low: text(span?.low),
    high: text(span?.high),
    step: stored.int_range?.step === "1" ? "" : text(span?.step),
    log: Boolean(span?.log),
    periodic: Boolean(span?.periodic),
    values: listText(choices(stored) ?? []),
    guess: setting(stored.guess),
    fidelity: stored.fidelity,
    conditions: Object.entries(stored.when).map(([parent, { values }]) => ({ parent, values: listText(values) })),
  };
}

/** A choice that holds a semicolon, or spaces at its ends, stands in quotes. @param {Value[]} values */
const listText = (values) =>
  values
    .map(setting)
    .map((each) => (/;|^["\s]|\s$|^$/.test(each) ? `"${each.replaceAll('"', '""')}"` : each))
    .join("; ");

/** @param {string} typed */
function listed(typed) {
  const items = [...typed.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*(?=;|$)|([^;]+))/g)];
  return items
    .map(([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? (plain.trim() || undefined))
    .filter((each) => each !== undefined);
}

/** Rows with nothing in them are left out. @param {Draft} draft */
export function definitionOf(draft) {
  const rows = draft.parameters.filter(
    (row) => row.name.trim() || (isRange(row.kind) ? row.low + row.high : row.values).trim(),
  );
  const results = draft.results.filter((row) => (row.name + row.target + row.atLeast + row.atMost).trim());
  requireNames([...rows, ...results]);
  if (!rows.length) throw new Error("Add a parameter: something that you can set.");
  const parameters = rows.map(parameterOf);
  rows.forEach((row, place) => (parameters[place].when = conditionsOf(row, parameters)));
  return {
    parameters,
    ...goalsOf(results),
    constraints: draft.rules.split("\n").map(ruleOf).filter(Boolean),
    budget: optional(draft.budget, wholeNumber, "Budget"),
    lease: optional(draft.lease, number, "Lease"),
    seed: optional(draft.seed, wholeNumber, "Seed"),
    learn_from: Object.keys(draft.learnFrom).filter((name) => draft.learnFrom[name]),
  };
}

/** The files that go with it. @param {Draft} draft */
export function sheetsOf(draft) {
  const described = draft.parameters.filter((row) => row.kind === "categorical" && row.descriptors.content);
  const descriptors = Object.fromEntries(described.map((row) => [nameOf(row), row.descriptors.content]));
  return { candidates: draft.candidates.content, descriptors };
}

/** A stored name keeps any spaces at its ends. @param {ParameterRow | ResultRow} row */
export function nameOf({ name, stored }) {
  return name === (typeof stored === "object" ? stored.name : stored) ? name : name.trim();
}

/** @template T @param {string} typed @param {(typed: string, place: string) => T} read @param {string} place */
const optional = (typed, read, place) => (typed.trim() ? read(typed, place) : undefined);

/** @param {(ParameterRow | ResultRow)[]} rows */
function requireNames(rows) {
  const seen = new Set();
  for (const row of rows) {
    const name = row.name.trim().toLowerCase();
    if (!name) throw new Error(`A ${"goal" in row ? "result" : "parameter"} has values, and needs a name.`);
    if (seen.has(name) && !row.stored)
      throw new Error(`Two rows are named ${row.name.trim()}. Rename one, or remove it.`);
    seen.add(name);
  }
}

/** @param {ParameterRow} row @returns {Parameter} */
function parameterOf(row) {
  const name = nameOf(row);
  const body = isRange(row.kind) ? spanOf(row) : { values: choicesOf(row) };
  /** @type {Parameter} */
  const parameter = { name, [row.kind]: body, when: {}, fidelity: row.fidelity };
  if (row.guess.trim()) parameter.guess = valueOf(parameter, row.guess, `${name}, first guess`);
  if (row.stored?.descriptors && parameter.categorical && !row.descriptors.content)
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
    step: optional(step, read, `${name}, Step`),
    log,
  };
  if (Number(span.low) > Number(span.high)) throw new Error(`${name}: From (${span.low}) is above To (${span.high}).`);
  if (log && Number(span.low) <= 0) throw new Error(`${name}: on a log scale, From must be above 0.`);
  return kind === "int_range" ? span : { ...span, periodic };
}

/** A stored choice keeps its type. @param {ParameterRow} row @returns {Value[]} */
function choicesOf({ name, values, stored }) {
  const known = (stored && choices(stored)) ?? [];
  if (known.length && values === listText(known)) return known;
  // A comma may be part of a choice, as in 1,4-dioxane, so it never parts two.
  if (values.includes(",") && !values.includes(";"))
    throw new Error(`${name}: put semicolons between the choices, as in water; ethanol.`);
  const texts = listed(values);
  if (!texts.length) throw new Error(`${name}: type its choices, as in water; ethanol.`);
  // 007 is a label, and so are 3.1 and 3.10 side by side.
  const isNumber = (/** @type {string} */ each) => /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d{1,2})?$/.test(each);
  const areNumbers = texts.every(isNumber) && new Set(texts.map(Number)).size === new Set(texts).size;
  return texts.map((each) => {
    const same = known.find((value) => setting(value) === each);
    if (same || !areNumbers) return same ?? { text: each };
    return /^-?\d+$/.test(each) ? { integer: each } : { real: Number(each) };
  });
}

/** A new choice has none. @param {Parameter} stored @param {Value[]} values */
function keptDescriptors(stored, values) {
  const { columns = [], numbers = [] } = stored.descriptors ?? {};
  const rows = values.map((value) => {
    const place = choices(stored)?.findIndex((each) => setting(each) === setting(value)) ?? -1;
    return place < 0 ? columns.map(() => "NaN") : numbers.slice(place * columns.length, (place + 1) * columns.length);
  });
  return { columns, numbers: rows.flat() };
}

/** @param {ParameterRow} row @param {Parameter[]} parameters */
function conditionsOf(row, parameters) {
  const entries = row.conditions.map(({ parent, values }) => {
    const stored = row.stored && own(row.stored.when, parent);
    if (stored && values === listText(stored.values)) return [parent, stored]; // it may name a retired choice
    const found = parameters.find(({ name }) => name === parent);
    if (!found) throw new Error(`${row.name}: choose the parameter that it depends on.`);
    return [parent, { values: listed(values).map((each) => valueOf(found, each, `${row.name}, only when ${parent}`)) }];
  });
  return Object.fromEntries(entries);
}

/** @param {ResultRow[]} results */
function goalsOf(results) {
  const having = (/** @type {string} */ goal) => results.filter((row) => row.goal === goal);
  const bounded = results.filter((row) => (row.lowest + row.highest).trim());
  const limits = results.flatMap(limitsOf);
  if (!limits.length && results.every((row) => row.goal === "track"))
    throw new Error("Add a result with a goal or a limit.");
  if (having("explore").length && results.filter((row) => row.goal !== "track").length > 1)
    throw new Error("A study that maps one result can only record the others.");
  if (results.filter((row) => row.isCost).length > 1) throw new Error("Only one result can be the cost.");
  const ends = (/** @type {ResultRow} */ row) => ({
    low: optional(row.lowest, number, `${row.name}, Lowest possible`),
    high: optional(row.highest, number, `${row.name}, Highest possible`),
  });
  return {
    minimize: having("minimize").map(nameOf),
    maximize: having("maximize").map(nameOf),
    explore: having("explore").map(nameOf)[0],
    track: having("track").map(nameOf),
    cost: results.filter((row) => row.isCost).map(nameOf)[0],
    target: Object.fromEntries(having("target").map((row) => [nameOf(row), number(row.target, `${row.name}, Target`)])),
    bounds: Object.fromEntries(bounded.map((row) => [nameOf(row), ends(row)])),
    outcome_constraints: limits,
  };
}

/** A box takes a number, with or without its sign: 2, < 2 or ≤ 2. @param {ResultRow} row */
function limitsOf(row) {
  const isPlain = /^(?!(and|or|not|in)$)[\p{L}_][\p{L}\d_]*$/u.test(nameOf(row));
  const name = isPlain ? nameOf(row) : `\`${nameOf(row)}\``;
  const boxes = [
    { label: "At least", typed: row.atLeast.trim(), strict: ">", signs: /^(>=?|≥)/ },
    { label: "At most", typed: row.atMost.trim(), strict: "<", signs: /^(<=?|≤)/ },
  ];
  return boxes
    .filter(({ typed }) => typed)
    .map(({ label, typed, strict, signs }) => {
      const sign = typed.match(signs)?.[0] === strict ? strict : `${strict}=`;
      return `${name} ${sign} ${number(typed.replace(signs, ""), `${row.name}, ${label}`)}`;
    });
}

/** As people type it: with ≤, or a decimal comma at its end. @param {string} line */
function ruleOf(line) {
  const signs = new Map([
    ["≤", "<="],
    ["≥", ">="],
    ["≠", "!="],
    ["×", "*"],
    ["−", "-"],
  ]);
  const plain = line.trim().replace(/"[^"]*"|'[^']*'|`[^`]*`|[≤≥≠×−]/g, (found) => signs.get(found) ?? found);
  return plain.replace(/(?<=[<>=]\s*)-?\d+,\d+$/, (typed) => String(number(typed, line)));
}
