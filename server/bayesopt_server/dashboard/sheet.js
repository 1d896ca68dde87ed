// Choosing a sheet, and saying how to read it.
import { call, contentOf } from "./api.js";
import { attempt, labelled, picker, quiet, refusal, row, textBox } from "./controls.js";
import { loaded } from "./data.js";
import { h } from "./view.js";

const AUTOMATIC = ["", "from the file"];

let picks = 0; // the same file may be chosen again after an edit

export const noSheet = () => ({
  name: "",
  content: "",
  pick: 0,
  options: { sheet: "", decimal: "", percent: "", encoding: "" },
});

/** @param {string} label @param {(file: ChosenFile) => void} take */
export function fileField(label, take) {
  /** @param {File | undefined} file */
  function read(file) {
    if (file) attempt(label, async () => take({ name: file.name, content: await contentOf(file) }));
  }

  const box = h("input", {
    type: "file",
    accept: ".csv,.tsv,.txt,.xlsx",
    /** Or else the same file would be no change. @param {BoxEvent} event */
    onclick: (event) => (event.target.value = ""),
    /** @param {BoxEvent} event */
    onchange: (event) => read(event.target.files?.[0]),
  });
  const dropping = {
    /** @param {DragEvent} event */
    ondragover: (event) => event.preventDefault(),
    /** @param {DragEvent} event */
    ondrop(event) {
      event.preventDefault();
      read(event.dataTransfer?.files[0]);
    },
  };
  return h("div.drop", dropping, labelled(label, box), refusal(label));
}

/** @param {Sheet} sheet */
export function sheetFields(sheet) {
  const { options } = sheet;

  /** @param {ChosenFile} file */
  function take(file) {
    if (file.name !== sheet.name) sheet.options = noSheet().options; // they were meant for the other file
    Object.assign(sheet, file, { pick: ++picks });
  }

  const reading = [
    quiet(`Reading ${sheet.name} as it was when you chose it. After an edit, choose it again.`),
    row(
      labelled("Worksheet", textBox(options, "sheet", { size: 12 })),
      labelled("Decimal mark", picker(options, "decimal", [AUTOMATIC, [".", "point"], [",", "comma"]])),
      labelled("45% means", picker(options, "percent", [AUTOMATIC, ["number", "45"], ["fraction", "0.45"]])),
      labelled("Encoding", picker(options, "encoding", [AUTOMATIC, ["cp1252", "Windows Western"]])),
    ),
  ];
  return [fileField("Choose a CSV or Excel file, or drop it here", take), sheet.pick > 0 && reading];
}

/**
 * The answer to a call that takes the sheet's content.
 * @template {string} Name
 * @param {Sheet} sheet
 * @param {Name} name
 * @param {object} request
 */
export function answerAbout(sheet, name, request, version = "") {
  const key = JSON.stringify([name, sheet.pick, request]);
  return loaded(key, version, () => call(name, { content: sheet.content, ...request }));
}

/** @param {Sheet} sheet @param {string} name A study to match them with. */
export function columnsOf(sheet, name = "") {
  return answerAbout(sheet, "ListColumns", { name, sheet: sheet.options.sheet, encoding: sheet.options.encoding });
}
