// The form for a definition. It can say all that a TOML file can.
import { button, card, labelled, numberBox, picker, quiet, textBox, tick } from "./controls.js";
import { answer } from "./data.js";
import { blankParameter, blankResult, isRange, nameOf, noFile } from "./draft.js";
import { fileField } from "./sheet.js";
import { h } from "./view.js";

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
  /** @param {HTMLElement} box */
  function mounted(box) {
    if (row === newest) box.focus();
  }

  return textBox(row, "name", { placeholder, disabled, mounted });
}

/** @template T @param {T[]} rows @param {T} row */
const removal = (rows, row, text = "Remove") => button(text, () => rows.splice(rows.indexOf(row), 1));
/** @param {...Content} fields */
const more = (...fields) => h("details", h("summary", "More"), h("div.row", fields));

/** @param {Draft} draft @param {ResultRow} row @param {Mode} mode */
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

/** @param {Draft} draft @param {ParameterRow} row @param {Mode} mode */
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
  // Past trials lack a new parameter, and may lack a conditional one whose conditions change.
  const mayBeLacking = isStored && (!row.stored || Object.keys(row.stored.when).length > 0);
  const descriptorsLabel = `A sheet of numbers for each choice, with a column named ${row.name}`;
  return h(
    "div.row.entry",
    labelled("Parameter", nameBox(row, "temperature", isFixed)),
    labelled("Kind", picker(row, "kind", KINDS)),
    isRange(row.kind) ? span : list,
    mayBeLacking && labelled("In past trials it was", textBox(row, "backfill")),
    !isFixed && removal(draft.parameters, row),
    row.conditions.map((condition) => conditionRow(draft, row, condition)),
    more(
      isRange(row.kind) && labelled("Step", numberBox(row, "step")),
      labelled("First guess", numberBox(row, "guess")),
      row.kind === "float_range" && tick(row, "periodic", "Periodic, like an angle"),
      row.kind !== "categorical" && tick(row, "fidelity", "Lower values are cheap stand-ins for the highest"),
      button("Add a condition", () => row.conditions.push({ parent: "", values: "" })),
      takesFiles && row.kind === "categorical" && optionalFile(row, "descriptors", descriptorsLabel),
    ),
  );
}

/** @param {Draft} draft @param {ParameterRow} row @param {ConditionRow} condition */
function conditionRow(draft, row, condition) {
  const parents = draft.parameters.filter(
    (other) => other !== row && other.name && (other.kind !== "float_range" || other.step),
  );
  return h(
    "div.row.whole",
    labelled("Only when", picker(condition, "parent", [["", "choose…"], ...parents.map(nameOf)])),
    labelled("Is one of", textBox(condition, "values", { placeholder: "water; ethanol" })),
    removal(row.conditions, condition, "Remove the condition"),
  );
}

/** @param {Draft} draft @param {Mode} mode */
function rules(draft, { isStored, takesFiles, candidateCount }) {
  const placeholder = 'a + b + c == 100\nnot (base == "KOAc" and solvent == "DMAc")';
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
    takesFiles && optionalFile(draft, "candidates", "Suggest only the rows of this sheet (optional)"),
    candidateCount && tick(draft, "liftsCandidates", `Stop keeping to the present list of ${candidateCount}`),
  ];
}

/**
 * It shows `state[name]`, and keeps it up to date.
 * @param {Record<string, any>} state
 * @param {string} name
 * @param {string} label
 */
function optionalFile(state, name, label) {
  /** @type {ChosenFile} */
  const file = state[name];
  const remove = button("Remove the sheet", () => (state[name] = noFile()));
  const standing = file.content ? file.name : `${file.name} must be chosen again.`;
  return [fileField(label, (chosen) => (state[name] = chosen)), file.name && h("div.row", quiet(standing), remove)];
}

/** @param {Draft} draft */
function related(draft) {
  const parameters = draft.parameters.filter((row) => row.name.trim() && (row.high || row.values)).map(nameOf);
  const found = parameters.length ? answer("FindRelated", { parameters }, "").value?.names : [];
  const names = [...new Set([...(found ?? []), ...draft.learnFrom])];
  if (!names.length) return null;
  const ticks = names.map((name) => {
    const isChosen = draft.learnFrom.includes(name);
    const others = draft.learnFrom.filter((other) => other !== name);
    const onchange = () => (draft.learnFrom = isChosen ? others : [...others, name]);
    return tick({ isChosen }, "isChosen", name, { onchange });
  });
  const lead =
    "These have the same parameters. Whoever can read the new study can see their results through its model.";
  return card("Learn from earlier studies", quiet(lead), ticks);
}
