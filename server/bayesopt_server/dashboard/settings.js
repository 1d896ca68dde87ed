// Changing course: the definition, with its effect shown first; the name; and deleting the study.
import { write } from "./api.js";
import { act, button, card, form, labelled, quiet, textBox } from "./controls.js";
import { definitionForm } from "./definition_form.js";
import { definitionOf, draftOf, nameOf, sheetsOf } from "./draft.js";
import { announce, openDialog } from "./overlays.js";
import { plural, valueOf } from "./values.js";
import { h } from "./view.js";

/** @typedef {import("./live.js").LiveStudy} LiveStudy */
/** @typedef {{ base: Study, draft: import("./draft.js").Draft, previewed: string, effects: string[] }} Editing */

const RULES = /** @type {const} */ ([
  "budget",
  "lease",
  "constraints",
  "outcome_constraints",
  "track",
  "target",
  "bounds",
]);

/** @param {unknown} a @param {unknown} b */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {LiveStudy} live */
export function settingsTab(live) {
  const editing = editingOf(live);
  const mode = { isStored: true, takesFiles: true, candidateCount: live.definition.candidate_count };
  return [
    definitionForm(editing.draft, mode),
    applying(live, editing),
    live.study.role === "ROLE_OWNER" && owning(live),
  ];
}

/** A form that has not been touched follows a colleague's changes. @param {LiveStudy} live @returns {Editing} */
function editingOf(live) {
  const fresh = () => ({ base: live.study, draft: draftOf(live.study), previewed: "", effects: [] });
  const editing = live.state("editing", fresh);
  if (editing.base !== live.study && isSame(editing.draft, draftOf(editing.base))) Object.assign(editing, fresh());
  return editing;
}

/** @param {LiveStudy} live @param {Editing} editing */
function applying(live, editing) {
  async function preview() {
    const typed = JSON.stringify(editing.draft);
    const { effects } = await live.call("UpdateStudy", { ...requestOf(editing), dry_run: true });
    if (!effects.length) throw new Error("Nothing was changed.");
    Object.assign(editing, { effects, previewed: typed });
  }

  async function apply() {
    await live.change("UpdateStudy", requestOf(editing));
    live.forget("editing");
    announce("The study is changed.");
  }

  const isPreviewed = editing.previewed === JSON.stringify(editing.draft);
  const next = isPreviewed ? act("Apply these changes", apply, "apply") : act("See the effect", preview);
  const effects = h(
    "div",
    { role: "status" },
    isPreviewed &&
      h(
        "ul",
        editing.effects.map((line) => h("li", line)),
      ),
  );
  return h(
    "div.saving.card",
    effects,
    h(
      "div.row",
      next,
      button("Discard my changes", () => live.forget("editing")),
    ),
  );
}

/** Only what was edited is sent, so that a colleague's other changes stay. @param {Editing} editing */
function requestOf({ base, draft }) {
  const untouched = draftOf(base);
  const before = definitionOf(untouched);
  const after = definitionOf(draft);
  const sheets = sheetsOf(draft);
  const parameters = after.parameters.filter((each) => !before.parameters.some((old) => isSame(old, each)));
  const paths = [
    ...RULES.filter((rule) => !isSame(before[rule], after[rule])),
    ...(parameters.length ? ["parameters"] : []),
    ...(sheets.candidates || draft.liftsCandidates ? ["candidates"] : []),
  ];
  const backfill = draft.parameters.flatMap((row) => {
    const parameter = parameters.find(({ name }) => name === nameOf(row));
    if (row.stored || !parameter) return [];
    if (row.backfill.trim()) return [[parameter.name, valueOf(parameter, row.backfill, `${row.name}, in past trials`)]];
    if (Number(base.trial_count) && !row.conditions.length)
      throw new Error(`${row.name}: say what it was in past trials.`);
    return [];
  });
  const update_mask = paths.join(",").replace("outcome_constraints", "outcomeConstraints"); // as JSON spells a mask
  return { definition: { ...after, parameters }, update_mask, sheets, backfill: Object.fromEntries(backfill) };
}

/** @param {LiveStudy} live */
function owning(live) {
  const typed = live.state("renaming", () => ({ name: live.study.name, confirmation: "" }));
  const { id, name, trial_count } = live.study;

  async function rename() {
    await live.change("RenameStudy", { name: typed.name.trim() });
    announce("The study is renamed.", () => live.change("RenameStudy", { name }));
  }

  async function remove() {
    if (typed.confirmation.trim() !== name.trim()) throw new Error("That is not the study's name.");
    await write("DeleteStudy", { study: id });
    location.hash = "#/";
  }

  const confirming = () => [
    h("p", `This removes ${name} with its ${plural(trial_count, "trial")} and its history. It cannot be undone.`),
    form("Delete for good", remove, labelled("Type its name", textBox(typed, "confirmation"))),
  ];
  const deletion = button("Delete the study", () => openDialog("Delete the study", confirming));
  return card(
    "Name",
    form("Rename", rename, labelled("Study name", textBox(typed, "name", { required: true })), deletion),
    quiet("A program that opens the study by its old name will no longer find it."),
  );
}
