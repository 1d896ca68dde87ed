// Boxes for a point's settings.
import { labelled, numberBox, picker, textBox } from "./controls.js";
import { choices, isActive, setting } from "./values.js";

const MOST_LISTED = 60; // choices; one of more is typed

/** @param {Parameter} parameter @param {Record<string, string>} texts By parameter. */
export function settingBox(parameter, texts, props = {}) {
  const { name } = parameter;
  const listed = choices(parameter)?.map(setting);
  if (!listed) return numberBox(texts, name, props);
  if (listed.length > MOST_LISTED) return textBox(texts, name, props);
  const options = [...new Set([...listed, texts[name] ?? ""])]; // it may hold a retired choice, or none yet
  return picker(
    texts,
    name,
    options.map((text) => [text]),
    { ...props, value: texts[name] ?? "" },
  );
}

/** For the parameters that apply. @param {Definition} definition @param {Record<string, string>} texts */
export function settingFields(definition, texts) {
  const active = definition.parameters.filter((each) => isActive(definition, each, (name) => texts[name] ?? ""));
  return active.map((parameter) => labelled(parameter.name, settingBox(parameter, texts)));
}

/** @param {Point} point @returns {Record<string, string>} */
export const textsOf = (point) => named(Object.entries(point).map(([name, value]) => [name, setting(value)]));

/** An object in which no name, not even "constructor", means anything else. @param {[string, any][]} entries */
export const named = (entries = []) => Object.assign(Object.create(null), Object.fromEntries(entries));
