// Changing course: the definition, with its effect shown first; the name; and deleting the study.
import { write } from "./api.js";
import { act, button, card, form, labelled, quiet, row, textBox } from "./controls.js";
import { definitionOf, sheetsOf } from "./definition.js";
import { definitionForm } from "./definition_form.js";
import { draftOf, nameOf } from "./draft.js";
import { discard, kept } from "./kept.js";
import { merged } from "./merging.js";
import { announce, openDialog } from "./overlays.js";
import { valueOf } from "./parsing.js";
import { isSame, plural } from "./values.js";
import { h } from "./view.js";

/** @typedef {{ revision: string, base: Draft, draft: Draft }} Editing `base` is the form before the user's edits. */

/**
 * The fields that can change, each as JSON spells it in an update mask.
 * @type {Map<keyof ReturnType<typeof definitionOf>, string>}
 */
const PATHS = new Map([
  ["budget", "budget"],
  ["lease", "lease"],
  ["constraints", "constraints"],
  ["outcome_constraints", "outcomeConstraints"],
  ["track", "track"],
  ["target", "target"],
  ["bounds", "bounds"],
]);
const CHANGE = "change the study";

/** @param {LiveStudy} live */
const keyOf = (live) => `settings ${live.study.id}`;

/** @param {LiveStudy} live */
export function settingsTab(live) {
  const mode = { isStored: true, takesFiles: true, candidateCount: live.definition.candidate_count };
  return [
    h("div.stack", definitionForm(editingOf(live).draft, mode), applying(live)),
    live.study.role === "ROLE_OWNER" && owning(live),
  ];
}

/** The form follows a colleague's changes, and keeps the user's edits. @param {LiveStudy} live @returns {Editing} */
function editingOf(live) {
  const { study } = live;
  const editing = kept(keyOf(live), () => ({ revision: study.revision, base: draftOf(study), draft: draftOf(study) }));
  if (editing.revision === study.revision) return editing;
  editing.revision = study.revision;
  const latest = draftOf(study);
  if (!isSame(latest, editing.base)) {
    editing.draft = merged(editing.base, editing.draft, draftOf(study));
    editing.base = latest;
  }
  return editing;
}

/** @param {LiveStudy} live */
function applying(live) {
  const preview = live.state("preview", () => ({ of: "", effects: [""] }));

  /** A preview holds for as long as this stays the same. */
  function fingerprint() {
    const { base, draft } = editingOf(live);
    return JSON.stringify([base, draft]);
  }

  async function see() {
    await live.catchUp();
    const of = fingerprint();
    const { effects } = await live.call("UpdateStudy", { ...requestOf(live), dry_run: true });
    if (!effects.length) throw new Error("Nothing was changed.");
    Object.assign(preview, { of, effects: [...effects, ...erasures(live)] });
  }

  async function apply() {
    await live.catchUp();
    if (preview.of !== fingerprint()) throw new Error("The study has been changed meanwhile. See the effect again.");
    await live.change("UpdateStudy", requestOf(live));
    discard(keyOf(live));
    announce("The study is changed.");
  }

  const isPreviewed = preview.of === fingerprint();
  const lines = preview.effects.map((line) => h("li", line));
  const next = isPreviewed ? act("Apply these changes", apply, CHANGE) : act("See the effect", see, CHANGE);
  const discarding = button("Discard my changes", () => discard(keyOf(live)));
  return h("div.saving.card", h("div", { role: "status" }, isPreviewed && h("ul", lines)), row(next, discarding));
}

/** The server's preview does not say that a new condition takes settings from past trials. @param {LiveStudy} live */
function erasures(live) {
  if (!Number(live.study.trial_count)) return [];
  const { base, draft } = editingOf(live);
  const conditional = draft.parameters.filter((each) => each.stored && each.conditions.length > 0);
  const changed = conditional.filter(({ name, conditions }) => {
    const before = base.parameters.find((each) => each.name === name);
    return !isSame(conditions, before?.conditions);
  });
  return changed.map(({ name }) => `Past trials that do not meet the new conditions lose their value of ${name}.`);
}

/** Only what was edited is sent. @param {LiveStudy} live */
function requestOf(live) {
  const { base, draft } = editingOf(live);
  const before = definitionOf(base);
  const after = definitionOf(draft);
  const paths = [];
  for (const [field, path] of PATHS) if (!isSame(before[field], after[field])) paths.push(path);
  const untouched = new Set(before.parameters.map((parameter) => JSON.stringify(parameter)));
  const parameters = after.parameters.filter((parameter) => !untouched.has(JSON.stringify(parameter)));
  if (parameters.length) paths.push("parameters");
  const sheets = sheetsOf(draft);
  if (sheets.candidates || draft.liftsCandidates) paths.push("candidates");
  const backfill = backfillOf(draft, parameters, Number(live.study.trial_count) > 0);
  return { definition: { ...after, parameters }, update_mask: paths.join(","), sheets, backfill };
}

/**
 * What past trials had, for parameters that they lack.
 * @param {Draft} draft
 * @param {Parameter[]} changed
 * @param {boolean} hasTrials
 */
function backfillOf(draft, changed, hasTrials) {
  const entries = [];
  for (const each of draft.parameters) {
    const parameter = changed.find(({ name }) => name === nameOf(each));
    if (!parameter) continue;
    const place = `${parameter.name}, in past trials`;
    if (each.backfill.trim()) entries.push([parameter.name, valueOf(parameter, each.backfill, place)]);
    else if (hasTrials && !each.stored && !each.conditions.length)
      throw new Error(`${parameter.name}: say what it was in past trials.`);
  }
  return Object.fromEntries(entries);
}

/** @param {LiveStudy} live */
function owning(live) {
  const { id, name, trial_count } = live.study;
  const typed = live.state(`renaming ${name}`, () => ({ name, confirmation: "" }));

  async function rename() {
    await live.change("RenameStudy", { name: typed.name.trim() });
    live.forget(`renaming ${name}`);
    announce("The study is renamed.", () => live.change("RenameStudy", { name }));
  }

  async function remove() {
    if (typed.confirmation.trim() !== name.trim()) throw new Error("That is not the study's name.");
    await write("DeleteStudy", { study: id });
    location.hash = "#/";
  }

  function confirming() {
    return [
      h("p", `This removes ${name} with its ${plural(trial_count, "trial")} and its history. It cannot be undone.`),
      form("Delete for good", remove, labelled("Type its name", textBox(typed, "confirmation"))),
    ];
  }

  const deletion = button("Delete the study", () => openDialog("Delete the study", confirming));
  return card(
    "Name",
    form("Rename", rename, labelled("Study name", textBox(typed, "name", { required: true })), deletion),
    quiet("A program that opens the study by its old name will no longer find it."),
  );
}
