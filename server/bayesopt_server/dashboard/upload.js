// A sheet into a study that exists, after a preview.
import { call, write } from "./api.js";
import { form, inPageTerms, labelled, once, picker, quiet, table, textBox } from "./controls.js";
import { announce, closeDialog, openDialog } from "./overlays.js";
import { answerAbout, columnsOf, noSheet, sheetFields } from "./sheet.js";
import { named, parameterNames, plural } from "./values.js";
import { h } from "./view.js";

const AS_IT_IS = "";
const MOST_NAMED = 5; // missing columns
const LEAVE_OUT = " "; // no parameter or metric has a blank name

/** @param {LiveStudy} live */
export function openUpload(live) {
  openDialog("Upload a sheet", () => {
    const sheet = live.state("upload", noSheet);
    const preview =
      sheet.pick > 0 && once(columnsOf(sheet, live.study.id), ({ columns }) => importing(live, sheet, columns));
    return [sheetFields(sheet), preview || quiet("You will see what it changes before anything is stored.")];
  });
}

/** @param {LiveStudy} live @param {Sheet} sheet @param {Column[]} columns */
function importing(live, sheet, columns) {
  const typed = live.state(`upload ${sheet.pick}`, () => ({ correct: "", readAs: named() }));
  const chosen = Object.entries(typed.readAs).filter(([, name]) => name !== AS_IT_IS);
  const request = {
    name: live.study.id,
    ...sheet.options,
    rename: Object.fromEntries(chosen.filter(([, name]) => name !== LEAVE_OUT)),
    ignore: chosen.filter(([, name]) => name === LEAVE_OUT).map(([title]) => title),
  };
  // The preview needs only that there is a reason, so the file is not sent again at each key.
  const dryRun = { ...request, correct: typed.correct.trim() ? "preview" : "", dry_run: true };
  const preview = answerAbout(sheet, "ImportTable", dryRun, live.study.revision);

  async function store() {
    if (!preview.value) throw new Error("Nothing is stored yet. Read what it says above, then press Import.");
    const shown = JSON.stringify(effect(preview.value));
    const latest = await call("ImportTable", { ...dryRun, content: sheet.content });
    if (JSON.stringify(effect(latest)) !== shown) {
      await live.catchUp();
      throw new Error("The study has changed since the preview. Read the new one, then press Import.");
    }
    await write("ImportTable", { ...request, correct: typed.correct, content: sheet.content });
    live.forget("upload");
    closeDialog();
    announce(`Imported ${sheet.name}.`);
    await live.catchUp();
  }

  return [
    matching(live, columns, typed.readAs),
    h("div", { role: "status" }, once(preview, effect)),
    form("Import", store, labelled("Reason, to change stored results", textBox(typed, "correct"))),
  ];
}

/** @param {LiveStudy} live @param {Column[]} columns @param {Record<string, string>} readAs */
function matching(live, columns, readAs) {
  const declared = [...parameterNames(live.definition), ...live.study.metrics];
  const missing = declared.filter((name) => !columns.some(({ match }) => match === name));
  const rows = columns.map(({ title, examples, match }) => {
    const options = [[AS_IT_IS, match || "A record, kept as it is"], ...missing, [LEAVE_OUT, "Leave out"]];
    return {
      cells: [title, examples.join("; "), picker(readAs, title, options, { "aria-label": `Read ${title} as` })],
    };
  });
  const summary = missing.length ? `Columns: none is named ${missing.slice(0, MOST_NAMED).join(", ")}` : "Columns";
  return h(
    "details",
    { open: missing.length > 0 },
    h("summary", summary),
    table("Columns", ["Column", "Holds", "Read as"], rows),
  );
}

/** @param {Imported} preview */
function effect({ added, told, corrected, unchanged, notices }) {
  // `corrected` includes edits to notes and attrs. A notice names the trials whose results are corrected.
  const text = `This will finish ${plural(told, "trial")}, add ${added} and edit ${corrected}.`;
  return [
    h("p", h("strong", text), ` ${plural(unchanged, "row")} will change nothing.`),
    notices.map((each) => quiet(inPageTerms(each))),
  ];
}
