// A draft is a definition as its form holds it, in text. definition.js goes the other way.
import { listText } from "./choice_lists.js";
import { choices, label, objectives, own } from "./values.js";

const KINDS = ["float_range", "int_range", "ordinal", "categorical"];
const EXACT_DIGITS = 15; // that a double always holds

export const noFile = () => ({ name: "", content: "" });

/** @returns {ParameterRow} */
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
  descriptors: noFile(),
  conditions: [],
});

/** @returns {ResultRow} */
export const blankResult = (goal = "maximize") => ({
  name: "",
  goal,
  target: "",
  atLeast: "",
  atMost: "",
  lowest: "",
  highest: "",
  isCost: false,
});

/** @returns {Draft} */
export const blankDraft = () => ({
  name: "",
  results: [blankResult()],
  parameters: [blankParameter()],
  rules: "",
  budget: "",
  lease: "",
  seed: "",
  learnFrom: [],
  candidates: noFile(),
  liftsCandidates: false,
});

/** @param {string} kind */
export const isRange = (kind) => kind.endsWith("_range");

/** A stored name keeps any spaces at its ends. @param {{ name: string, stored?: { name: string } }} row */
export const nameOf = ({ name, stored }) => (name === stored?.name ? name : name.trim());

/** @param {unknown} value */
const text = (value) => String(value ?? "");

/** The keys of the API's maps come in any order, so they are sorted. @param {Study} study @returns {Draft} */
export function draftOf({ definition, limits }) {
  const { explore, cost, track, parameters } = definition;
  const metrics = new Set([...objectives(definition), explore, ...Object.keys(limits).sort(), cost, ...track]);
  return {
    ...blankDraft(),
    results: [...metrics].filter((name) => name !== undefined).map((name) => resultRow(definition, limits, name)),
    parameters: parameters.map((parameter) => parameterRow(parameter, parameters)),
    rules: definition.constraints.join("\n"),
    budget: text(definition.budget),
    lease: text(definition.lease),
  };
}

/**
 * @param {Definition} definition
 * @param {Study["limits"]} limits
 * @param {string} name
 * @returns {ResultRow}
 */
function resultRow(definition, limits, name) {
  return {
    name,
    goal: goalOf(definition, name),
    target: text(own(definition.target, name)),
    atLeast: limitText(own(limits, name)?.low, ">"),
    atMost: limitText(own(limits, name)?.high, "<"),
    lowest: text(own(definition.bounds, name)?.low),
    highest: text(own(definition.bounds, name)?.high),
    isCost: definition.cost === name,
    stored: { name },
  };
}

/** @param {Definition} definition @param {string} metric */
function goalOf(definition, metric) {
  if (definition.minimize.includes(metric)) return "minimize";
  if (definition.maximize.includes(metric)) return "maximize";
  if (Object.hasOwn(definition.target, metric)) return "target";
  return definition.explore === metric ? "explore" : "track";
}

/** The server keeps "< 2" as the double just below 2. @param {number | undefined} limit @param {string} strictSign */
function limitText(limit, strictSign) {
  if (limit === undefined) return "";
  const round = Math.abs(limit) === Number.MIN_VALUE ? 0 : Number(limit.toPrecision(EXACT_DIGITS));
  const oneBit = Math.max(Number.EPSILON * Math.abs(round), Number.MIN_VALUE);
  const gap = strictSign === "<" ? round - limit : limit - round;
  return gap > 0 && gap <= oneBit ? `${strictSign} ${round}` : String(limit);
}

/** @param {Parameter} parameter @param {Parameter[]} all @returns {ParameterRow} */
function parameterRow(parameter, all) {
  const span = parameter.float_range ?? parameter.int_range;
  const parents = all.filter(({ name }) => Object.hasOwn(parameter.when, name));
  const when = Object.fromEntries(parents.map(({ name }) => [name, parameter.when[name]]));
  return {
    ...blankParameter(),
    name: parameter.name,
    kind: KINDS.find((kind) => kind in parameter) ?? "",
    low: text(span?.low),
    high: text(span?.high),
    step: parameter.int_range?.step === "1" ? "" : text(span?.step),
    log: Boolean(span?.log),
    periodic: Boolean(span?.periodic),
    values: listText(choices(parameter) ?? []),
    guess: label(parameter, parameter.guess),
    fidelity: parameter.fidelity,
    conditions: parents.map((parent) => ({
      parent: parent.name,
      values: listText(when[parent.name].values, choices(parent)),
    })),
    stored: { ...parameter, when },
  };
}
