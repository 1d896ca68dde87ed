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
const BACKFILL_HINT = /; backfill it with .*$/;
const MOST_PRINTED_COLUMNS = 12; // a wider table is printed as cards
const QUOTED_OR_OPTION = /\B'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*"|\b([a-z]+)=(?:"[^"]*")?/g;

/** @param {string} message */
export const inPageTerms = (message) =>
  message
    .replace(BACKFILL_HINT, "; fill in “In past trials it was”")
    .replace(QUOTED_OR_OPTION, (whole, option) => (OPTIONS.has(option) ? `“${OPTIONS.get(option)}”` : whole))
    .replace(/^[a-z]/, (letter) => letter.toUpperCase());

/** @param {string} title @param {...Content} contents */
export const card = (title, ...contents) => h("section.card", { key: title }, h("h2", title), contents);
/** @param {...Content} contents */
export const row = (...contents) => h("div.row", contents);
/** @param {...Content} contents */
export const quiet = (...contents) => h("p.quiet", contents);
/** @param {string} text @param {Content} control */
export const labelled = (text, control) => h("label", { key: text }, h("span", text), control);
/** @param {string} text @param {() => void} onclick @param {object} [props] */
export const button = (text, onclick, props) => h("button", { type: "button", key: text, onclick, ...props }, text);

/** @param {[Content, Content][]} entries */
export function pairs(entries) {
  const items = entries.map(([name, value]) => [h("dt", name), h("dd", value)]);
  return h("dl", items);
}

/** @param {Refusal} error */
export function problem(error) {
  return h("p.problem", { role: "alert" }, error.code ? inPageTerms(error.message) : error.message);
}

/**
 * Describes an answer once it has come.
 * @template T
 * @param {Answer<T>} answer
 * @param {(value: T) => Content} describe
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
  const headings = titles.map((title) => h("th", title || h("span.unseen", "Actions")));
  const body = rows.map(({ key, cells }) => {
    const parts = cells.map((cell, column) => h("td", { "data-title": titles[column] }, cell));
    return h("tr", { key }, parts);
  });
  const spec = titles.length > MOST_PRINTED_COLUMNS ? "table.crowded" : "table";
  const props = { role: "group", "aria-label": name, tabIndex: 0 };
  return h("div.scroll", props, h(spec, { key: name }, h("thead", h("tr", headings)), h("tbody", body)));
}

// These show `state[name]`, and keep it up to date.

/** @param {Record<string, any>} state @param {string} name @param {object} [props] */
export function textBox(state, name, props, spec = "input") {
  /** @param {BoxEvent} event */
  const oninput = (event) => (state[name] = event.target.value);
  return h(spec, { value: state[name] ?? "", autocomplete: "off", oninput, ...props });
}

// No `inputmode`, since a phone's decimal keys lack the minus sign.
/** @param {Record<string, any>} state @param {string} name @param {object} [props] */
export const numberBox = (state, name, props) => textBox(state, name, props, "input.number");

/**
 * @param {Record<string, any>} state
 * @param {string} name
 * @param {(string | string[])[]} options Each is a value, or a value and its text.
 */
export function picker(state, name, options, props = {}) {
  /** @param {BoxEvent} event */
  const oninput = (event) => (state[name] = event.target.value);
  const entries = options.map((option) => (typeof option === "string" ? [option, option] : option));
  const listed = entries.map(([value, text]) => h("option", { value }, text));
  return h("select", { value: state[name] ?? entries[0]?.[0] ?? "", oninput, ...props }, listed);
}

/** @param {Record<string, any>} state @param {string} name @param {string} text */
export function tick(state, name, text, props = {}) {
  /** @param {BoxEvent} event */
  const onchange = (event) => (state[name] = event.target.checked);
  const box = h("input", { type: "checkbox", checked: Boolean(state[name]), onchange, ...props });
  return h("label.tick", { key: text }, box, text);
}

// These call the server. An action runs once at a time, and its refusal shows beside its control.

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
    actions.set(key, { error: error instanceof Error ? error : new Error(String(error)) });
  }
  redraw();
}

/** @param {string} key */
export const isBusy = (key) => Boolean(actions.get(key)?.isBusy);

export function forgetRefusals() {
  for (const [key, { error }] of actions) if (error) actions.delete(key);
}

/** Why the action was refused, if it was. It comes into view. @param {string} key */
export function refusal(key) {
  const error = actions.get(key)?.error;
  /** @param {Element} element */
  const mounted = (element) => element.scrollIntoView({ block: "nearest" });
  return error && h("div.refusal", { mounted }, problem(error));
}

/** A button that calls the server, with any refusal beside it. @param {string} text @param {() => unknown} action */
export function act(text, action, key = text) {
  return [button(text, () => attempt(key, action), { key, "aria-disabled": isBusy(key) }), refusal(key)];
}

/**
 * @param {string} verb
 * @param {() => unknown} action
 * @param {Content} fields
 * @param {...Content} others
 */
export function form(verb, action, fields, ...others) {
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    attempt(verb, action);
  }

  const submit = h("button.primary", { "aria-disabled": isBusy(verb) }, verb);
  return h("form", { onsubmit, key: verb }, row(fields, submit, others), refusal(verb));
}
