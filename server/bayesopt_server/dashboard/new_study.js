// A new study, from a form.
import { call, write } from "./api.js";
import { form, labelled, textBox } from "./controls.js";
import { definitionOf, sheetsOf } from "./definition.js";
import { definitionForm } from "./definition_form.js";
import { blankDraft } from "./draft.js";
import { discard, kept } from "./kept.js";
import { h } from "./view.js";

const KEY = "new study";

export function newStudyPage() {
  const draft = kept(KEY, blankDraft);
  const fields = definitionForm(draft, { takesFiles: true });
  return h("div.stack", h("h1", "New study"), fields, creation(draft, create));
}

/** @param {Draft} draft */
async function create(draft) {
  const name = draft.name.trim();
  const request = { name, definition: definitionOf(draft), sheets: sheetsOf(draft) };
  // The server answers with a study that has the name and the goals already, even if its budget differs.
  const { studies } = await call("ListStudies", { search: name });
  const { study } = await write("CreateStudy", request);
  if (studies.some(({ id }) => id === study.id))
    throw new Error(`There is already a study named ${name}. Choose another name.`);
  discard(KEY);
  location.hash = `#/${study.id}/bench`;
}

/** The last card of the form. @param {Draft} draft @param {(draft: Draft) => Promise<void>} action */
export function creation(draft, action) {
  const nameField = labelled("Study name", textBox(draft, "name", { required: true }));
  const creating = form("Create the study", () => action(draft), nameField);
  return h("section.card", creating);
}
