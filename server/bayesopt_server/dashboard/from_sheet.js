// A new study from an old sheet: say what each column is, mend the inferred space, and create it.
import { call, write } from "./api.js";
import { act, card, inPageTerms, once, picker, quiet, row, table } from "./controls.js";
import { definitionOf } from "./definition.js";
import { definitionForm } from "./definition_form.js";
import { draftOf, nameOf } from "./draft.js";
import { discard, kept } from "./kept.js";
import { merged } from "./merging.js";
import { creation } from "./new_study.js";
import { columnsOf, noSheet, sheetFields } from "./sheet.js";
import { named, plural } from "./values.js";
import { h } from "./view.js";

/**
 * `base` is the inferred form, before the user's edits.
 * @typedef {{ roles: Texts, base?: Draft, draft?: Draft }} Work
 */
/**
 * Columns by role, as ImportTable takes them.
 * @typedef {Record<"vary" | "maximize" | "minimize" | "track" | "ignore", string[]>} Lists
 */

const ROLES = [
  ["vary", "Setting"],
  ["maximize", "Result, as high as possible"],
  ["minimize", "Result, as low as possible"],
  ["track", "Result, only recorded"],
  ["record", "A record, such as a date"],
  ["ignore", "Leave out"],
];
/** By the server's guess. Whether a result should be high or low is never guessed. */
const FIRST_ROLES = new Map([
  ["setting", "vary"],
  ["result", "track"],
]);

let sheet = noSheet();
/** The latest dry run. It holds for as long as the sheet is read in the same way. */
let preview = { reading: "", added: "", notices: [""] };

/** By the file's name, so that it is there again when the file is mended and chosen anew. */
const workKey = () => `sheet ${sheet.name}`;

export function fromSheetPage() {
  const steps = sheet.pick > 0 && once(columnsOf(sheet), ({ columns }) => describing(columns));
  return h("div.stack", h("h1", "New study from a sheet"), card("The sheet", sheetFields(sheet)), steps);
}

/** @param {Column[]} columns */
function describing(columns) {
  /** @type {Work} */
  const work = kept(workKey(), () => ({ roles: {} }));
  work.roles = named(Object.entries(work.roles));
  for (const { title, role } of columns) work.roles[title] ??= FIRST_ROLES.get(role) ?? "record";
  const lists = listsOf(columns, work.roles);
  const rows = columns.map(({ title, examples }) => ({
    cells: [title, examples.join("; "), picker(work.roles, title, ROLES, { "aria-label": `${title} is` })],
  }));
  const draft = preview.reading === readingOf(lists) ? work.draft : undefined;
  const next = !draft && row(act("Continue", () => infer(work, lists)));
  return [
    card("What each column is", table("Columns", ["Column", "Holds", "It is"], rows), next),
    draft && [previewCard(), definitionForm(draft, {}), creation(draft, () => create(draft, lists.ignore))],
  ];
}

/** @param {Column[]} columns @param {Texts} roles @returns {Lists} */
function listsOf(columns, roles) {
  const titles = columns.map(({ title }) => title);
  const byRole = Object.groupBy(titles, (title) => roles[title]);
  const { vary = [], maximize = [], minimize = [], track = [], ignore = [] } = byRole;
  return { vary, maximize, minimize, track, ignore };
}

/** @param {Lists} lists */
const readingOf = (lists) => JSON.stringify([sheet.pick, sheet.options, lists]);

/** Edits to an earlier inference carry over. @param {Work} work @param {Lists} lists */
async function infer(work, lists) {
  if (!lists.maximize.length && !lists.minimize.length)
    throw new Error("Say which result should be as high, or as low, as possible. It can be given a target next.");
  if (!lists.vary.length) throw new Error("Say which columns are settings.");
  const reading = readingOf(lists);
  const name = sheet.name.replace(/\.\w+$/, "");
  const request = { name: `preview ${Math.random()}`, content: sheet.content, ...sheet.options, ...lists };
  const { study, added, notices } = await call("ImportTable", { ...request, dry_run: true });
  const inferred = { ...draftOf(study), name };
  work.draft = work.base && work.draft ? merged(work.base, work.draft, inferred) : inferred;
  work.base = structuredClone(inferred);
  preview = { reading, added, notices };
}

function previewCard() {
  return card(
    `${plural(preview.added, "trial")} will be added`,
    preview.notices.map((each) => quiet(inPageTerms(each))),
    quiet("The ranges below are those of the sheet. Widen any that the search may go beyond."),
  );
}

/** @param {Draft} draft @param {string[]} ignore */
async function create(draft, ignore) {
  const renamed = [...draft.parameters, ...draft.results].filter(
    (each) => each.stored && nameOf(each) && nameOf(each) !== each.stored.name,
  );
  const rename = Object.fromEntries(renamed.map((each) => [each.stored?.name, nameOf(each)]));
  const request = { name: draft.name.trim(), content: sheet.content, ...sheet.options, ignore, rename };
  const { study } = await write("ImportTable", { ...request, definition: definitionOf(draft) });
  discard(workKey());
  sheet = noSheet();
  location.hash = `#/${study.id}`;
}
