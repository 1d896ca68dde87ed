// The parts that every page is built from.
import { h, redraw } from "./view.js";

/** The options that the server's messages name as Python does, by their labels here. */
const OPTIONS = new Map([
  ["correct", "Reason, to change stored results"],
  ["sheet", "Worksheet"],
  ["decimal", "Decimal mark"],
  ["percent", "45% means"],
  ["encoding", "Encoding"],
  ["ignore", "Leave out"],
  ["vary", "Setting"],
  ["track", "Result, only recorded"],
]);
const QUOTED_OR_OPTION = /\B'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*"|\b([a-z]+)=(?:"[^"]*")?/g;

/** @param {string} message */
export const inPageTerms = (message) =>
  message
    .replace(QUOTED_OR_OPTION, (whole, option) => (OPTIONS.has(option) ? `“${OPTIONS.get(option)}”` : whole))
    .replace(/^[a-z]/, (letter) => letter.toUpperCase());

/** @param {string} title @param {...Content} contents */
export const card = (title, ...contents) => h("section.card", { key: title }, h("h2", title), contents);
/** @param {...Content} contents */
export const quiet = (...contents) => h("p.quiet", contents);
/** @param {string} text @param {Content} control */
export const labelled = (text, control) => h("label", { key: text }, h("span", text), control);
/** @param {string} text @param {() => void} onclick @param {object} [props] */
export const button = (text, onclick, props) => h("button", { type: "button", key: text, onclick, ...props }, text);
/** @param {[Content, Content][]} entries */
export const pairs = (entries) =>
  h(
    "dl",
    entries.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

/** @param {Refusal} error */
export const problem = (error) =>
  h("p.problem", { role: "alert" }, error.code ? inPageTerms(error.message) : error.message);

/**
 * @param {import("./data.js").Answer} answer
 * @param {(value: any) => Content} describe
 * @returns {Content}
 */
export function once({ value, error }, describe, waiting = "Loading…") {
  if (error) return error.code === "FAILED_PRECONDITION" ? quiet(inPageTerms(error.message)) : problem(error);
  return value === undefined ? quiet(waiting) : describe(value);
}

/**
 * On a phone, each row becomes a card.
 * @param {string} name
 * @param {string[]} titles
 * @param {{ key?: string, cells: Content[] }[]} rows
 */
export function table(name, titles, rows) {
  const head = h(
    "tr",
    titles.map((title) => h("th", title || h("span.unseen", "Actions"))),
  );
  const body = rows.map(({ key, cells }) =>
    h(
      "tr",
      { key },
      cells.map((cell, column) => h("td", { "data-title": titles[column] }, cell)),
    ),
  );
  const props = { role: "group", "aria-label": name, tabIndex: 0 };
  return h("div.scroll", props, h("table", h("thead", head), h("tbody", body)));
}

// These show `state[name]`, and keep it up to date.

/** @param {Record<string, any>} state @param {string} name @param {object} [props] */
export function textBox(state, name, props, spec = "input") {
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => (state[name] = target.value);
  return h(spec, { value: state[name] ?? "", autocomplete: "off", oninput, ...props });
}

// No `inputmode`, since a phone's decimal keys lack the minus sign.
/** @param {Record<string, any>} state @param {string} name @param {object} [props] */
export const numberBox = (state, name, props) => textBox(state, name, props, "input.number");

/** @param {Record<string, any>} state @param {string} name @param {string[][]} options [value, text] pairs. */
export function picker(state, name, options, props = {}) {
  const oninput = (/** @type {{ target: HTMLSelectElement }} */ { target }) => (state[name] = target.value);
  const listed = options.map(([value, text = value]) => h("option", { value }, text));
  return h("select", { value: state[name] ?? options[0]?.[0] ?? "", oninput, ...props }, listed);
}

/** @param {Record<string, any>} state @param {string} name @param {string} text */
export function tick(state, name, text, props = {}) {
  const onchange = (/** @type {{ target: HTMLInputElement }} */ { target }) => (state[name] = target.checked);
  const box = h("input", { type: "checkbox", checked: Boolean(state[name]), onchange, ...props });
  return h("label.tick", { key: text }, box, text);
}

/** @type {Map<string, { isBusy?: boolean, error?: Refusal }>} */
const actions = new Map();

/** @param {string} key @param {() => unknown} action */
export async function attempt(key, action) {
  if (actions.get(key)?.isBusy) return;
  actions.set(key, { isBusy: true });
  redraw();
  try {
    await action();
    actions.delete(key);
  } catch (error) {
    actions.set(key, { error: /** @type {Refusal} */ (error) });
  }
  redraw();
}

/** @param {string} key */
export const isBusy = (key) => Boolean(actions.get(key)?.isBusy);
export const forgetRefusals = () => actions.forEach(({ error }, key) => error && actions.delete(key));

/** Why the action was refused, if it was. It comes into view. @param {string} key */
export function refusal(key) {
  const error = actions.get(key)?.error;
  const mounted = (/** @type {Element} */ element) => element.scrollIntoView({ block: "nearest" });
  return error && h("div.refusal", { mounted }, problem(error));
}

/** A button that calls the server, with any refusal beside it. @param {string} text @param {() => unknown} action */
export const act = (text, action, key = text) => [
  button(text, () => attempt(key, action), { "aria-disabled": isBusy(key) }),
  refusal(key),
];

/** @param {string} verb @param {() => unknown} action @param {Content} fields @param {...Content} others */
export function form(verb, action, fields, ...others) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(verb, action);
  };
  const submit = h("button.primary", { "aria-disabled": isBusy(verb) }, verb);
  return h("form", { onsubmit, key: verb }, h("div.row", fields, submit, others), refusal(verb));
}
