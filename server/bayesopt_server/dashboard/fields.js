// A point's settings: as a list, and as boxes.
import { labelled, numberBox, pairs, picker, textBox } from "./controls.js";
import { isActive } from "./parsing.js";
import { choices, label, labelAt, named, own } from "./values.js";
import { h } from "./view.js";

const MOST_LISTED = 60; // choices; one of more is typed
const MOST_UNFOLDED = 12; // settings

/** @param {Definition} definition @param {Point} point */
export function settingList(definition, point) {
  const active = definition.parameters.filter(({ name }) => own(point, name));
  const list = pairs(active.map((parameter) => [parameter.name, labelAt(parameter, point)]));
  return active.length > MOST_UNFOLDED ? h("details", h("summary", `The ${active.length} settings`), list) : list;
}

/** @param {Parameter} parameter @param {Texts} texts */
export function settingBox(parameter, texts, props = {}) {
  const { name } = parameter;
  const values = choices(parameter);
  if (!values) return numberBox(texts, name, props);
  if (values.length > MOST_LISTED) return textBox(texts, name, props);
  const present = texts[name] ?? ""; // it may be a retired choice, or none yet
  const options = new Set([...values.map((value) => label(parameter, value)), present]);
  return picker(texts, name, [...options], { ...props, value: present });
}

/** For the parameters that apply. @param {Definition} definition @param {Texts} texts */
export function settingFields(definition, texts) {
  const active = definition.parameters.filter((each) => isActive(definition, each, (name) => texts[name] ?? ""));
  return active.map((parameter) => labelled(parameter.name, settingBox(parameter, texts)));
}

/**
 * For the parameters that it has.
 * @param {Definition} definition
 * @param {Point} point
 * @returns {Texts}
 */
export function textsOf(definition, point) {
  const active = definition.parameters.filter(({ name }) => own(point, name));
  return named(active.map((parameter) => [parameter.name, labelAt(parameter, point)]));
}
