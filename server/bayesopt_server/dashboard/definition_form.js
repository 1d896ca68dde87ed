// The form for a definition. It can say all that a TOML file can.
import { button, card, labelled, numberBox, picker, quiet, textBox, tick } from "./controls.js";
import { blankParameter, blankResult, isRange, nameOf } from "./draft.js";
import { answer } from "./data.js";
import { fileField } from "./sheet.js";
import { h } from "./view.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {{ isStored?: boolean, takesFiles?: boolean, candidateCount?: string }} Mode */

const GOALS = [
  ["maximize", "as high as possible"],
  ["minimize", "as low as possible"],
  ["target", "at a target"],
  ["track", "only limit or record it"],
  ["explore", "map it everywhere"],
];
const KINDS = [
  ["float_range", "number"],
  ["int_range", "whole number"],
  ["categorical", "choices"],
  ["ordinal", "ordered choices"],
];

/** @param {Draft} draft @param {Mode} mode */
export function definitionForm(draft, mode) {
  const addResult = () => add(draft.results, blankResult("track"));
  const addParameter = () => add(draft.parameters, blankParameter());
  return [
    card(
      "What you measure",
      draft.results.map((row) => resultRow(draft, row, mode)),
      button("Add a result", addResult),
    ),
    card(
      "What you set",
      draft.parameters.map((row) => parameterRow(draft, row, mode)),
      button("Add a parameter", addParameter),
    ),
    card("Rules and budget", rules(draft, mode)),
    !mode.isStored && related(draft),
  ];
}

/** @type {object | undefined} The row that was just added, which takes the focus. */
let newest;

/** @template {object} T @param {T[]} rows @param {T} row */
function add(rows, row) {
  rows.push(row);
  newest = row;
}

/** @param {Record<string, any>} row @param {string} placeholder @param {boolean} disabled */
function nameBox(row, placeholder, disabled) {
  const mounted = (/** @type {HTMLElement} */ box) => row === newest && box.focus();
  return textBox(row, "name", { placeholder, disabled, mounted });
}

/** @template T @param {T[]} rows @param {T} row */
const removal = (rows, row, text = "Remove") => button(text, () => rows.splice(rows.indexOf(row), 1));
/** @param {...Content} fields */
const more = (...fields) => h("details", h("summary", "More"), h("div.row", fields));

/** @param {Draft} draft @param {import("./draft.js").ResultRow} row @param {Mode} mode */
function resultRow(draft, row, { isStored = false }) {
  const isFixed = isStored && Boolean(row.stored);
  return h(
    "div.row.entry",
    labelled("Result", nameBox(row, "yield", isFixed)),
    labelled("Goal", picker(row, "goal", GOALS, { disabled: isStored })),
    row.goal === "target" && labelled("Target", numberBox(row, "target")),
    labelled("At least", numberBox(row, "atLeast", { placeholder: "no limit" })),
    labelled("At most", numberBox(row, "atMost", { placeholder: "no limit" })),
    !isFixed && removal(draft.results, row),
    more(
      labelled("Lowest possible", numberBox(row, "lowest")),
      labelled("Highest possible", numberBox(row, "highest")),
      tick(row, "isCost", "It is a trial's cost: prefer cheap trials", { disabled: isStored }),
    ),
  );
}

/** @param {Draft} draft @param {import("./draft.js").ParameterRow} row @param {Mode} mode */
function parameterRow(draft, row, { isStored = false, takesFiles }) {
  const isFixed = isStored && Boolean(row.stored);
  const span = [
    labelled("From", numberBox(row, "low")),
    labelled("To", numberBox(row, "high")),
    tick(row, "log", "Log scale"),
  ];
  const list = h(
    "label.wide",
    h("span", "Choices, with semicolons between"),
    textBox(row, "values", { placeholder: "water; ethanol" }),
  );
  const takeDescriptors = (/** @type {string} */ name, /** @type {string} */ content) =>
    (row.descriptors = { name, content });
  return h(
    "div.row.entry",
    labelled("Parameter", nameBox(row, "temperature", isFixed)),
    labelled("Kind", picker(row, "kind", KINDS)),
    isRange(row.kind) ? span : list,
    isStored && !row.stored && labelled("In past trials it was", textBox(row, "backfill")),
    !isFixed && removal(draft.parameters, row),
    row.conditions.map((condition) => conditionRow(draft, row, condition)),
    more(
      isRange(row.kind) && labelled("Step", numberBox(row, "step")),
      labelled("First guess", numberBox(row, "guess")),
      row.kind === "float_range" && tick(row, "periodic", "Periodic, like an angle"),
      row.kind !== "categorical" && tick(row, "fidelity", "Lower values are cheap stand-ins for the highest"),
      button("Add a condition", () => row.conditions.push({ parent: "", values: "" })),
      takesFiles &&
        row.kind === "categorical" &&
        fileField(`A sheet of numbers for each choice, with a column named ${row.name}`, takeDescriptors),
    ),
  );
}

/** @param {Draft} draft @param {import("./draft.js").ParameterRow} row @param {{ parent: string, values: string }} condition */
function conditionRow(draft, row, condition) {
  const parents = draft.parameters.filter(
    (other) => other !== row && other.name && (other.kind !== "float_range" || other.step),
  );
  return h(
    "div.row.whole",
    labelled("Only when", picker(condition, "parent", [["", "choose…"], ...parents.map((other) => [nameOf(other)])])),
    labelled("Is one of", textBox(condition, "values", { placeholder: "water; ethanol" })),
    removal(row.conditions, condition, "Remove the condition"),
  );
}

/** @param {Draft} draft @param {Mode} mode */
function rules(draft, { isStored, takesFiles, candidateCount }) {
  const placeholder = 'a + b + c == 100\nnot (base == "KOAc" and solvent == "DMAc")';
  const takeCandidates = (/** @type {string} */ name, /** @type {string} */ content) =>
    (draft.candidates = { name, content });
  return [
    labelled(
      "Rules that every suggestion obeys, one on each line",
      textBox(draft, "rules", { placeholder, rows: 3 }, "textarea"),
    ),
    quiet("Put `back quotes` around a name with spaces or signs."),
    h(
      "div.row",
      labelled("Budget, in trials", numberBox(draft, "budget", { placeholder: "no limit" })),
      labelled(
        "Lease: seconds until a silent trial is offered again",
        numberBox(draft, "lease", { placeholder: "never" }),
      ),
      !isStored && labelled("Seed", numberBox(draft, "seed", { placeholder: "random" })),
    ),
    takesFiles && fileField("Suggest only the rows of this sheet (optional)", takeCandidates),
    draft.candidates.name &&
      h(
        "div.row",
        quiet(draft.candidates.name),
        button("Remove the sheet", () => takeCandidates("", "")),
      ),
    candidateCount && tick(draft, "liftsCandidates", `Stop keeping to the present list of ${candidateCount}`),
  ];
}

/** @param {Draft} draft */
function related(draft) {
  const parameters = draft.parameters.filter((row) => row.name.trim() && row.high + row.values).map(nameOf);
  const found = parameters.length ? answer("FindRelated", { parameters }, "").value?.names : [];
  const chosen = Object.keys(draft.learnFrom).filter((name) => draft.learnFrom[name]);
  const names = [...new Set([...(found ?? []), ...chosen])];
  const lead = quiet(
    "These have the same parameters. Whoever can read the new study can see their results through its model.",
  );
  return (
    names.length > 0 &&
    card(
      "Learn from earlier studies",
      lead,
      names.map((name) => tick(draft.learnFrom, name, name)),
    )
  );
}
