// The form for a new study.
import { write } from "./api.js";
import { dialog, element, labelled, numberInput, options, quiet } from "./dom.js";
import { number, wholeNumber } from "./values.js";

const RANGES = { number: "float_range", "number, log scale": "float_range", "whole number": "int_range" };
const LISTS = { "ordered choices": "ordinal", choices: "categorical" };

export function createStudy() {
  const [name, budget, rules] = [
    element("input", { required: true }),
    numberInput(),
    element("input", { size: 40, placeholder: "a + b <= 1; c >= 2 * a" }),
  ];
  const limits = element("input", { placeholder: "haze <= 2.5" });
  const [goals, goalRows] = repeated(goalRow, "Add an objective");
  const [parameters, parameterRows] = repeated(parameterRow, "Add a parameter");
  const listed = (box) =>
    box.value
      .split(";")
      .map((each) => each.trim())
      .filter(Boolean);

  async function create() {
    const wanted = (verb) =>
      goals()
        .filter((each) => each.verb === verb)
        .map((each) => each.metric);
    const definition = { parameters: parameters(), minimize: wanted("minimize"), maximize: wanted("maximize") };
    Object.assign(definition, { constraints: listed(rules), outcome_constraints: listed(limits) });
    if (budget.value.trim()) definition.budget = wholeNumber(budget.value, "Budget");
    location.hash = `#/${(await write("CreateStudy", { name: name.value.trim(), definition })).study.id}/trials`;
  }

  const rest = [
    labelled("Budget (optional)", budget),
    labelled("Constraints on parameters", rules),
    labelled("Limits on results", limits),
  ];
  const above = [
    element("div.row", labelled("Study name", name)),
    goalRows,
    parameterRows,
    element("div.row", rest),
    quiet("Empty rows are left out."),
  ];
  dialog("New study", above, [], "Create", create, "dialog.wide");
}

// Rows that the user can add to, and a function that reads the named ones.
function repeated(makeRow, verb) {
  const readers = [];
  const add = element("button", { type: "button", onclick: () => addRow().querySelector("input").focus() }, verb);
  const rows = element("div", element("div.row", add));
  function addRow() {
    const [fields, read] = makeRow();
    readers.push(read);
    return rows.insertBefore(element("div.row", fields), rows.lastChild);
  }
  addRow();
  return [() => readers.map((read) => read()).filter(Boolean), rows];
}

function goalRow() {
  const [verb, metric] = [
    element("select", options(["maximize", "minimize"])),
    element("input", { placeholder: "yield" }),
  ];
  return [
    [labelled("Result", metric), labelled("Goal", verb)],
    () => metric.value.trim() && { verb: verb.value, metric: metric.value.trim() },
  ];
}

function parameterRow() {
  const [name, low, high, step] = [
    element("input", { placeholder: "temperature" }),
    numberInput(),
    numberInput(),
    numberInput(),
  ];
  const values = element("input", { size: 34, placeholder: "water; ethanol" });
  const bounds = [labelled("From", low), labelled("To", high), labelled("Step (optional)", step)];
  const list = Object.assign(labelled("Choices, with semicolons between", values), { hidden: true });
  const onchange = () =>
    [...bounds, list].forEach((field) => (field.hidden = (field === list) !== kind.value in LISTS));
  const kind = element("select", { onchange }, options(Object.keys({ ...RANGES, ...LISTS })));

  function read() {
    const title = name.value.trim();
    const boxes = kind.value in LISTS ? [values] : [low, high, step];
    const typed = boxes.map((box) => box.value.trim()).filter(Boolean);
    if (!title && !typed.length) return null;
    if (!title) throw new Error(`The parameter with ${typed.join(", ")} needs a name.`);
    if (kind.value in LISTS) return { name: title, [LISTS[kind.value]]: { values: choicesOf(values.value, title) } };
    const readNumber = RANGES[kind.value] === "int_range" ? wholeNumber : number;
    const range = {
      low: readNumber(low.value, `${title}, from`),
      high: readNumber(high.value, `${title}, to`),
      log: kind.value.includes("log"),
    };
    if (step.value.trim()) range.step = readNumber(step.value, `${title}, step`);
    return { name: title, [RANGES[kind.value]]: range };
  }
  return [[labelled("Parameter", name), labelled("Kind", kind), bounds, list], read];
}

function choicesOf(typed, name) {
  // A comma may be part of a choice, as in 1,4-dioxane, so it never parts two.
  if (typed.includes(",") && !typed.includes(";"))
    throw new Error(`${name}: put semicolons between the choices, as in water; ethanol.`);
  const texts = typed
    .split(";")
    .map((each) => each.trim())
    .filter(Boolean);
  // 007 is a label, and so are 3.1 and 3.10 side by side.
  const isNumber = (text) => /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d{1,2})?$/.test(text);
  const areNumbers = texts.every(isNumber) && new Set(texts.map(Number)).size === new Set(texts).size;
  if (!areNumbers) return texts.map((text) => ({ text }));
  return texts.map((each) => (/^-?\d+$/.test(each) ? { integer: each } : { real: Number(each) }));
}
