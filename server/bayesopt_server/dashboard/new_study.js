// A new study, from a form. What is typed lasts as long as the tab does.
import { write } from "./api.js";
import { form, labelled, textBox } from "./controls.js";
import { definitionForm } from "./definition_form.js";
import { blankDraft, definitionOf, sheetsOf } from "./draft.js";
import { h } from "./view.js";

const KEY = "bayesopt new study";

/** @type {import("./draft.js").Draft} */
let draft = JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? blankDraft();

// Files are too large to keep, so they must be chosen again.
const withoutFiles = (/** @type {string} */ key, /** @type {unknown} */ value) =>
  key === "candidates" || key === "descriptors" ? { name: "", content: "" } : value;
addEventListener("pagehide", () => sessionStorage.setItem(KEY, JSON.stringify(draft, withoutFiles)));

export function newStudyPage() {
  return h("div.stack", h("h1", "New study"), definitionForm(draft, { takesFiles: true }), creation(draft, create));
}

async function create() {
  const { study } = await write("CreateStudy", {
    name: draft.name.trim(),
    definition: definitionOf(draft),
    sheets: sheetsOf(draft),
  });
  draft = blankDraft();
  location.hash = `#/${study.id}/bench`;
}

/** @param {import("./draft.js").Draft} named @param {() => Promise<void>} action */
export const creation = (named, action) =>
  h(
    "section.card",
    form("Create the study", action, labelled("Study name", textBox(named, "name", { required: true }))),
  );
