// Every way to end or mend one trial, each with its undo.
import { act, form, labelled, numberBox, quiet, row, textBox } from "./controls.js";
import { settingFields, textsOf } from "./fields.js";
import { announce, closeDialog } from "./overlays.js";
import { number, optional, pointOf, resultOf } from "./parsing.js";
import { offerUndo } from "./undo.js";
import { boundAttr, labelAt, named, own, word } from "./values.js";
import { h } from "./view.js";

/** @typedef {{ reason: string, results: Texts, settings: Texts }} Typed */

/**
 * What was typed in a trial's dialog, which outlasts Escape.
 * @param {LiveStudy} live
 * @param {Trial} trial
 * @returns {Typed}
 */
function typedFor(live, trial) {
  return live.state(`trial ${trial.number}`, () => ({ reason: "", results: named(), settings: named() }));
}

/**
 * Closes the dialog after a change.
 * @param {LiveStudy} live
 * @param {Trial} trial
 * @param {string} outcome
 * @param {() => Promise<unknown>} [undo]
 */
function finish(live, trial, outcome, undo) {
  typedFor(live, trial).reason = "";
  closeDialog();
  const text = `Trial ${trial.number} ${outcome}.`;
  if (undo) offerUndo(live, text, [trial.number], undo);
  else announce(text);
}

/** For a trial with no result yet. @param {LiveStudy} live @param {Trial} trial */
export function endings(live, trial) {
  const typed = typedFor(live, trial);

  /** @param {string} call @param {string} outcome */
  async function end(call, outcome, options = {}) {
    await live.change(call, { trial: trial.number, reason: typed.reason, ...options });
    finish(live, trial, outcome, () => live.change("Reopen", { trials: [trial.number] }));
  }

  const fail = act("Failed", () => end("Fail", "is marked as failed"));
  const skip = act("Skip", () => end("Cancel", "is skipped", { skip: true }));
  const cancel = act("Not run", () => end("Cancel", "is cancelled"));
  return [
    labelled("Reason (optional)", textBox(typed, "reason")),
    h("div.row.choice", fail, quiet("These settings do not work. The model will avoid them.")),
    h("div.row.choice", skip, quiet("It cannot be run. It will not be offered again.")),
    h("div.row.choice", cancel, quiet("It teaches nothing, and may be offered again.")),
  ];
}

/** For a trial that has ended. @param {LiveStudy} live @param {Trial} trial */
export function mendings(live, trial) {
  const { definition, study } = live;
  const typed = typedFor(live, trial);
  // The stored values are the prototypes. So a box follows a colleague's change until it is typed into.
  const stored = named(study.metrics.map((metric) => [metric, String(own(trial.metrics, metric) ?? "")]));
  Object.setPrototypeOf(typed.results, stored);
  Object.setPrototypeOf(typed.settings, textsOf(definition, trial.params));

  async function exclude() {
    await live.change("Exclude", { trial: trial.number, reason: requiredReason(typed) });
    finish(live, trial, "is excluded", () => live.change("Include", { trial: trial.number }));
  }

  async function include() {
    await live.change("Include", { trial: trial.number });
    finish(live, trial, "is included");
  }

  const fields = [
    study.metrics.map((metric) => labelled(metric, numberBox(typed.results, metric))),
    h("details", h("summary", "Settings really run"), row(settingFields(definition, typed.settings))),
    labelled("Reason", textBox(typed, "reason")),
  ];
  return form(
    "Correct",
    () => correct(live, trial, typed),
    fields,
    trial.excluded ? act("Include", include) : act("Exclude", exclude),
    word(trial.origin) !== "added" && act("Back to the bench", () => reopen(live, trial)),
  );
}

/** @param {Typed} typed */
function requiredReason({ reason }) {
  if (!reason.trim()) throw new Error("Give a reason, for the history.");
  return reason;
}

/**
 * Only what was changed is sent, so that a colleague's correction stays.
 * @param {LiveStudy} live
 * @param {Trial} trial
 * @param {Typed} typed
 */
async function correct(live, trial, typed) {
  const { definition, study } = live;
  /** @param {string} metric */
  const reading = (metric) => optional(number, typed.results[metric], metric);
  const changed = study.metrics.filter((metric) => reading(metric) !== own(trial.metrics, metric));
  const isMoved = definition.parameters.some(
    (each) => (typed.settings[each.name] ?? "") !== labelAt(each, trial.params),
  );
  if (!changed.length && !isMoved) throw new Error("No value was changed.");
  const params = isMoved ? pointOf(definition, (name) => typed.settings[name] ?? "", trial.params) : {};
  const reason = requiredReason(typed);

  // A trial with no result needs a whole one, but a colleague may just have given it that.
  const { trial: before } = await live.call("GetTrial", { trial: trial.number });
  const hasResult = Object.keys(before.metrics).length > 0;
  const result = resultOf(hasResult ? changed : study.metrics, reading);
  const { trial: after } = await live.change("Correct", { trial: trial.number, result, params, reason });
  live.forget(`trial ${trial.number}`);

  const replaced = Object.entries(before.params).filter(([name]) => own(params, name) || !own(after.params, name));
  const undo = () => undoCorrection(live, before, changed, Object.fromEntries(replaced));
  finish(live, trial, "is corrected", hasResult ? undo : undefined);
}

/**
 * @param {LiveStudy} live
 * @param {Trial} before
 * @param {string[]} metrics
 * @param {Point} params
 */
async function undoCorrection(live, before, metrics, params) {
  const result = resultOf(metrics, (metric) => own(before.metrics, metric));
  await live.change("Correct", { trial: before.number, result, params, reason: "undone" });
  const bounds = Object.entries(before.attrs).filter(([name]) => metrics.map(boundAttr).includes(name));
  if (bounds.length) await live.change("Annotate", { trial: before.number, attrs: Object.fromEntries(bounds) });
}

/** @param {LiveStudy} live @param {Trial} trial */
async function reopen(live, trial) {
  const { trial: before } = await live.call("GetTrial", { trial: trial.number });
  await live.change("Reopen", { trials: [trial.number] });
  const undo = word(before.state) === "completed" ? () => tellAgain(live, before) : undefined;
  finish(live, trial, "is back on the bench", undo);
}

/** @param {LiveStudy} live @param {Trial} before */
async function tellAgain(live, before) {
  const { number: trial, params, attrs, stderr, gradient, residuals } = before;
  const measured = resultOf(live.study.metrics, (metric) => own(before.metrics, metric));
  await live.change("Tell", { trial, params, attrs, result: { ...measured, stderr, gradient, residuals } });
  if (before.excluded) await live.change("Exclude", { trial, reason: before.reason || "undone" });
}
