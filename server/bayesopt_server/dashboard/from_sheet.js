// A new study from an old sheet: say what each column is, mend the inferred space, and create it.
import { call, write } from "./api.js";
import { act, card, inPageTerms, once, picker, quiet, table } from "./controls.js";
import { definitionForm } from "./definition_form.js";
import { definitionOf, draftOf, nameOf } from "./draft.js";
import { named } from "./fields.js";
import { creation } from "./new_study.js";
import { columnsOf, noSheet, sheetFields } from "./sheet.js";
import { plural } from "./values.js";
import { h } from "./view.js";

/** By the option of ImportTable that lists such columns. */
const ROLES = [
  ["vary", "Setting"],
  ["maximize", "Result, as high as possible"],
  ["minimize", "Result, as low as possible"],
  ["track", "Result, only recorded"],
  ["record", "A record, such as a date"],
  ["ignore", "Leave out"],
];

let sheet = noSheet();
let roles = named();
/** @type {{ from: string, draft: import("./draft.js").Draft, added: string, notices: string[] } | undefined} */
let inferred;

export function fromSheetPage() {
  const steps = sheet.pick > 0 && once(columnsOf(sheet), ({ columns }) => describing(columns));
  return h("div.stack", h("h1", "New study from a sheet"), card("The sheet", sheetFields(sheet)), steps);
}

/** @param {Column[]} columns */
function describing(columns) {
  // Whether a result should be high or low is never guessed.
  for (const { title, role } of columns) roles[title] ??= { setting: "vary", record: "record" }[role] ?? "track";
  const having = (/** @type {string} */ role) =>
    columns.map(({ title }) => title).filter((title) => roles[title] === role);
  const lists = Object.fromEntries(ROLES.filter(([role]) => role !== "record").map(([role]) => [role, having(role)]));
  const from = JSON.stringify([sheet.pick, sheet.options, lists]);

  async function infer() {
    if (!lists.maximize.length && !lists.minimize.length)
      throw new Error("Say which result should be as high, or as low, as possible.");
    if (!lists.vary.length) throw new Error("Say which columns are settings.");
    const name = `preview ${Math.random()}`;
    const { study, added, notices } = await call("ImportTable", {
      name,
      content: sheet.content,
      ...sheet.options,
      ...lists,
      dry_run: true,
    });
    inferred = { from, added, notices, draft: { ...draftOf(study), name: sheet.name.replace(/\.\w+$/, "") } };
  }

  const rows = columns.map(({ title, examples }) => ({
    cells: [title, examples.join("; "), picker(roles, title, ROLES, { "aria-label": `${title} is` })],
  }));
  const found = inferred?.from === from && inferred;
  return [
    card(
      "What each column is",
      table("Columns", ["Column", "Holds", "It is"], rows),
      !found && h("div.row", act("Continue", infer)),
    ),
    found && [
      card(
        `${plural(found.added, "trial")} will be added`,
        found.notices.map((each) => quiet(inPageTerms(each))),
        quiet("The ranges below are those of the sheet. Widen any that the search may go beyond."),
      ),
      definitionForm(found.draft, {}),
      creation(found.draft, () => create(found.draft, lists.ignore)),
    ],
  ];
}

/** @param {import("./draft.js").Draft} draft @param {string[]} ignore */
async function create(draft, ignore) {
  const names = [
    ...draft.parameters.map((row) => [row.stored?.name, nameOf(row)]),
    ...draft.results.map((row) => [row.stored, nameOf(row)]),
  ];
  const rename = Object.fromEntries(names.filter(([was, now]) => was && now && was !== now));
  const request = { name: draft.name.trim(), content: sheet.content, ...sheet.options, ignore, rename };
  const { study } = await write("ImportTable", { ...request, definition: definitionOf(draft) });
  sheet = noSheet();
  roles = named();
  location.hash = `#/${study.id}`;
}
