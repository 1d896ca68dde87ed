// Choosing a sheet, and saying how to read it.
import { call, contentOf } from "./api.js";
import { attempt, labelled, picker, refusal, textBox } from "./controls.js";
import { loaded } from "./data.js";
import { h } from "./view.js";

/** @typedef {ReturnType<typeof noSheet>} Sheet */

let picks = 0; // the same file may be chosen again after an edit

export const noSheet = () => ({
  name: "",
  content: "",
  pick: 0,
  options: { sheet: "", decimal: "", percent: "", encoding: "" },
});

/** @param {string} label @param {(name: string, content: string) => void} take */
export function fileField(label, take) {
  const read = (/** @type {File | undefined} */ file) =>
    file && attempt(label, async () => take(file.name, await contentOf(file)));
  const box = h("input", {
    type: "file",
    accept: ".csv,.tsv,.txt,.xlsx",
    onclick: (/** @type {{ target: HTMLInputElement }} */ { target }) => (target.value = ""), // or the same file is no change
    onchange: (/** @type {{ target: HTMLInputElement }} */ { target }) => read(target.files?.[0]),
  });
  const dropping = {
    ondragover: (/** @type {DragEvent} */ event) => event.preventDefault(),
    ondrop: (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      read(event.dataTransfer?.files[0]);
    },
  };
  return h("div.drop", dropping, labelled(label, box), refusal(label));
}

/** @param {Sheet} sheet */
export function sheetFields(sheet) {
  const { options } = sheet;
  const automatic = ["", "from the file"];
  return [
    fileField("Choose a CSV or Excel file, or drop it here", (name, content) =>
      Object.assign(sheet, { name, content, pick: ++picks }),
    ),
    sheet.pick > 0 &&
      h(
        "div.row",
        labelled("Worksheet", textBox(options, "sheet", { size: 12 })),
        labelled("Decimal mark", picker(options, "decimal", [automatic, [".", "point"], [",", "comma"]])),
        labelled("45% means", picker(options, "percent", [automatic, ["number", "45"], ["fraction", "0.45"]])),
        labelled("Encoding", picker(options, "encoding", [automatic, ["cp1252", "Windows Western"]])),
      ),
  ];
}

/** @param {Sheet} sheet @param {string} name @param {object} request @param {unknown} version */
export const answerAbout = (sheet, name, request, version = "") =>
  loaded(JSON.stringify([name, sheet.pick, request]), version, () =>
    call(name, { content: sheet.content, ...request }),
  );

/** @param {Sheet} sheet @param {string} name A study to match them with. */
export const columnsOf = (sheet, name = "") =>
  answerAbout(sheet, "ListColumns", { name, sheet: sheet.options.sheet, encoding: sheet.options.encoding });
