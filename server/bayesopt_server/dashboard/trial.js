// One trial in a dialog: all about it, and every way to mend it.
import { act, button, form, labelled, numberBox, once, pairs, quiet, textBox } from "./controls.js";
import { named, settingFields, textsOf } from "./fields.js";
import { announce, closeDialog, openDialog } from "./overlays.js";
import { measurement, number, own, pointOf, range, rounded, setting, settings, word } from "./values.js";
import { h } from "./view.js";

/** @typedef {import("./live.js").LiveStudy} LiveStudy */

/** @param {Trial} trial */
export const isOpen = (trial) => ["running", "queued", "expired"].includes(word(trial.state));
/** @param {Trial} trial */
export const stateOf = (trial) => (trial.skipped ? "skipped" : word(trial.state));
/** @param {LiveStudy} live @param {string} trial */
export const openButton = (live, trial) =>
  button(trial, () => openTrial(live, trial), { "aria-label": `Open trial ${trial}` });

/** @param {LiveStudy} live @param {string} trial */
export function openTrial(live, trial) {
  openDialog(`Trial ${trial}`, () => once(live.answer("GetTrial", { trial }), (reply) => details(live, reply.trial)));
}

/** @param {Trial} trial */
export function remarks(trial) {
  const isInfeasible = word(trial.state) === "completed" && !trial.feasible && !trial.excluded;
  const standing = trial.outside ? "outside the ranges or rules" : isInfeasible && "not feasible";
  const text = [trial.excluded && "excluded", standing, trial.reason, trial.note].filter(Boolean).join("; ");
  const attrs = Object.keys(trial.attrs)
    .sort()
    .map((name) => h("div.attr", h("span.quiet", `${name}: `), setting(trial.attrs[name])));
  return [text, attrs];
}

/** What the model expected when it suggested the trial. @param {Trial} trial @param {string} metric */
export function expectation(trial, metric) {
  const estimate = own(trial.expected, metric);
  return estimate ? `${rounded(estimate.value, estimate.high - estimate.low)} (${range(estimate)})` : "";
}

/** @param {LiveStudy} live @param {Trial} trial */
function details(live, trial) {
  /** @type {[Content, Content][]} */
  const results = live.study.metrics.map((metric) => {
    const expected = expectation(trial, metric);
    return [
      metric,
      [h("strong", measurement(own(trial.metrics, metric))), expected && h("span.quiet", ` expected ${expected}`)],
    ];
  });
  const wasChanged = Object.keys(trial.planned).length > 0;
  return [
    h(
      "div",
      pairs([["State", stateOf(trial)], ...results]),
      settings(live.definition, trial.params),
      h("div", remarks(trial)),
    ),
    wasChanged && h("div", quiet("It was planned with:"), settings(live.definition, trial.planned)),
    live.canEdit && (isOpen(trial) ? endings(live, trial) : mendings(live, trial)),
  ];
}

/**
 * Makes a change to the trial, and offers to undo it.
 * @param {LiveStudy} live @param {Trial} trial @param {string} done @param {[string, object]} change @param {[string, object]} [undo]
 */
async function apply(live, trial, done, [name, request], undo) {
  await live.change(name, request);
  live.forget(`trial ${trial.number}`);
  closeDialog();
  announce(`Trial ${trial.number} ${done}.`, undo && (() => live.change(...undo)));
}

/** @param {LiveStudy} live @param {Trial} trial */
function endings(live, trial) {
  const typed = live.state(`trial ${trial.number}`, () => ({ reason: "" }));
  const end =
    (/** @type {string} */ done, /** @type {string} */ name, more = {}) =>
    () =>
      apply(
        live,
        trial,
        done,
        [name, { trial: trial.number, reason: typed.reason, ...more }],
        ["Reopen", { trials: [trial.number] }],
      );
  const choice = (/** @type {Content} */ control, /** @type {string} */ meaning) =>
    h("div.row.choice", control, quiet(meaning));
  return [
    labelled("Reason (optional)", textBox(typed, "reason")),
    choice(act("Failed", end("is marked as failed", "Fail")), "These settings do not work. The model will avoid them."),
    choice(act("Skip", end("is skipped", "Cancel", { skip: true })), "It cannot be run. It will not be offered again."),
    choice(act("Not run", end("is cancelled", "Cancel")), "It teaches nothing, and may be offered again."),
  ];
}

/** @param {LiveStudy} live @param {Trial} trial */
function mendings(live, trial) {
  const { metrics } = live.study;
  // Only boxes that are typed into are sent, so that a colleague's correction of another stays.
  const typed = live.state(`trial ${trial.number}`, () => ({ reason: "" }));
  const edits = live.state(`edits ${trial.number}`, () => ({ results: named(), settings: named() }));
  Object.setPrototypeOf(
    edits.results,
    named(metrics.map((metric) => [metric, String(own(trial.metrics, metric) ?? "")])),
  );
  Object.setPrototypeOf(edits.settings, textsOf(trial.params));
  const about = { trial: trial.number };
  const reason = () => {
    if (!typed.reason.trim()) throw new Error("Give a reason, for the history.");
    return typed.reason;
  };

  async function correct() {
    /** @type {Trial} */
    const latest = (await live.call("GetTrial", about)).trial; // a colleague may just have given it a result
    const hasResult = Object.keys(latest.metrics).length > 0;
    const changed = Object.keys(edits.results).filter(
      (metric) => reading(edits.results[metric], metric) !== own(trial.metrics, metric),
    );
    const isMoved = Object.keys(edits.settings).some(
      (name) => edits.settings[name] !== setting(own(trial.params, name)),
    );
    if (!changed.length && !isMoved) throw new Error("No value was changed.");
    const sent = hasResult ? changed : metrics; // a trial with no result yet needs a whole one
    const result = resultOf(sent, (metric) => reading(edits.results[metric], metric));
    const params = isMoved ? pointOf(live.definition, (name) => edits.settings[name] ?? "") : {};
    const before = {
      result: resultOf(sent, (metric) => own(latest.metrics, metric)),
      params: isMoved ? trial.params : {},
    };
    /** @type {[string, object] | undefined} */
    const undo = hasResult ? ["Correct", { ...about, ...before, reason: "undone" }] : undefined;
    await apply(live, trial, "is corrected", ["Correct", { ...about, result, params, reason: reason() }], undo);
    live.forget(`edits ${trial.number}`);
  }

  const exclude = () =>
    apply(live, trial, "is excluded", ["Exclude", { ...about, reason: reason() }], ["Include", about]);
  const include = () => apply(live, trial, "is included", ["Include", about]);
  const reopen = () => apply(live, trial, "is back on the bench", ["Reopen", { trials: [trial.number] }]);
  const fields = [
    metrics.map((metric) => labelled(metric, numberBox(edits.results, metric))),
    h("details", h("summary", "Settings really run"), h("div.row", settingFields(live.definition, edits.settings))),
    labelled("Reason", textBox(typed, "reason")),
  ];
  return form(
    "Correct",
    correct,
    fields,
    trial.excluded ? act("Include", include) : act("Exclude", exclude),
    word(trial.origin) !== "added" && act("Back to the bench", reopen),
  );
}

/** @param {string} typed @param {string} metric */
const reading = (typed, metric) => (typed.trim() ? number(typed, metric) : undefined);

/** @param {string[]} metrics @param {(metric: string) => number | undefined} valueOf Undefined if not measured. */
export function resultOf(metrics, valueOf) {
  const readings = metrics.map((metric) => /** @type {const} */ ([metric, valueOf(metric)]));
  return {
    metrics: Object.fromEntries(readings.filter(([, value]) => value !== undefined)),
    unmeasured: readings.filter(([, value]) => value === undefined).map(([metric]) => metric),
  };
}
