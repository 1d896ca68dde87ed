// One trial: how it reads in a table, and its dialog.
import { button, once, pairs, quiet } from "./controls.js";
import { settingList } from "./fields.js";
import { openDialog } from "./overlays.js";
import { endings, mendings } from "./trial_actions.js";
import { measured, own, range, rounded, setting, word } from "./values.js";
import { h } from "./view.js";

/** @param {Trial} trial */
export const isOpen = (trial) => ["running", "queued", "expired"].includes(word(trial.state));

/** @param {Trial} trial */
export const stateOf = (trial) => (trial.skipped ? "skipped" : word(trial.state));

/** @param {LiveStudy} live @param {string} trial */
export function openButton(live, trial) {
  return button(trial, () => openTrial(live, trial), { "aria-label": `Open trial ${trial}` });
}

/** @param {LiveStudy} live @param {string} trial */
export function openTrial(live, trial) {
  openDialog(`Trial ${trial}`, () => once(live.answer("GetTrial", { trial }), (reply) => details(live, reply.trial)));
}

/** Why it cannot be best, if its state does not say. @param {Definition} definition @param {Trial} trial */
function standing(definition, trial) {
  if (trial.outside) return "outside the ranges or rules";
  if (word(trial.state) !== "completed" || trial.feasible || trial.excluded) return "";
  return isCheapRun(definition, trial) ? "lower fidelity" : "not feasible";
}

/** @param {Definition} definition @param {Trial} trial */
function isCheapRun(definition, trial) {
  const fidelity = definition.parameters.find((parameter) => parameter.fidelity);
  if (!fidelity) return false;
  const level = setting(own(trial.params, fidelity.name));
  if (fidelity.ordinal) return level !== setting(fidelity.ordinal.values.at(-1));
  const span = fidelity.int_range ?? fidelity.float_range;
  const isBelowHigh = Number(level) < Number(span?.high);
  return isBelowHigh && Number(level) + Number(span?.step ?? 0) <= Number(span?.high);
}

/** @param {Definition} definition @param {Trial} trial */
export function remarks(definition, trial) {
  const parts = [trial.excluded && "excluded", standing(definition, trial), trial.reason, trial.note];
  const attrs = Object.keys(trial.attrs)
    .sort()
    .map((name) => h("div.attr", h("span.quiet", `${name}: `), setting(trial.attrs[name])));
  return [parts.filter(Boolean).join("; "), attrs];
}

/** What the model expected when it suggested the trial. @param {Trial} trial @param {string} metric */
export function expectation(trial, metric) {
  const estimate = own(trial.expected, metric);
  return estimate ? `${rounded(estimate.value, estimate.high - estimate.low)} (${range(estimate)})` : "";
}

/** @param {LiveStudy} live @param {Trial} trial */
function details(live, trial) {
  const { definition, study } = live;
  const facts = pairs([["State", stateOf(trial)], ...study.metrics.map((metric) => resultEntry(trial, metric))]);
  const wasChanged = Object.keys(trial.planned).length > 0;
  const actions = isOpen(trial) ? endings : mendings;
  return [
    h("div", facts, settingList(definition, trial.params), h("div", remarks(definition, trial))),
    wasChanged && h("div", quiet("It was planned with:"), settingList(definition, trial.planned)),
    live.canEdit && actions(live, trial),
  ];
}

/**
 * With every digit, which a table rounds.
 * @param {Trial} trial
 * @param {string} metric
 * @returns {[Content, Content]}
 */
function resultEntry(trial, metric) {
  const expected = expectation(trial, metric);
  const value = h("strong", measured(trial, metric, String));
  return [metric, [value, expected && h("span.quiet", ` expected ${expected}`)]];
}
