// The bench's grid, which takes keys and pastes as a spreadsheet does.
import { table } from "./controls.js";
import { named, settingBox } from "./fields.js";
import { announce } from "./overlays.js";
import { NOTE } from "./plate.js";
import { expectation, openButton } from "./trial.js";
import { isActive, plural, word } from "./values.js";
import { h } from "./view.js";

/**
 * @param {import("./live.js").LiveStudy} live
 * @param {import("./plate.js").Plate} plate
 * @param {Trial[]} trials
 * @param {boolean} editsSettings
 */
export function grid(live, plate, trials, editsSettings) {
  const { definition, study } = live;
  const names = definition.parameters.map(({ name }) => name);
  const results = live.canEdit ? [...study.metrics, NOTE] : [];
  const columns = [...names, ...results];

  /** @param {Trial} trial @param {number} row @param {string} column */
  const boxProps = (trial, row, column) => ({
    id: cellId(row, columns.indexOf(column)),
    "aria-label": `${column || "note"} of trial ${trial.number}`,
    autocomplete: "off",
    value: plate.text(trial, column),
    oninput: (/** @type {{ target: HTMLInputElement }} */ { target }) =>
      plate.type([{ trial, column, text: target.value }]),
    onkeydown: (/** @type {KeyboardEvent} */ event) =>
      move(event, row, columns.indexOf(column), columns.length - 2, names.length),
    onpaste: (/** @type {ClipboardEvent} */ event) =>
      paste(event, plate, trials.slice(row), columns.slice(columns.indexOf(column))),
  });

  /** @param {Trial} trial @param {number} row @param {Parameter} parameter */
  function settingCell(trial, row, parameter) {
    const { name } = parameter;
    if (!isActive(definition, parameter, (parent) => plate.text(trial, parent))) return "";
    if (!editsSettings && !plate.hasOtherSettings(trial)) return plate.text(trial, name);
    return settingBox(parameter, named([[name, plate.text(trial, name)]]), boxProps(trial, row, name));
  }

  const rows = trials.map((trial, row) => ({
    key: trial.number,
    cells: [
      [openButton(live, trial.number), word(trial.state) === "expired" && h("span.quiet", " overdue")],
      ...definition.parameters.map((parameter) => settingCell(trial, row, parameter)),
      ...results.map((column) => h(column === NOTE ? "input" : "input.number", boxProps(trial, row, column))),
      h("span.quiet.unbroken", expectation(trial, study.metrics[0])),
    ],
  }));
  const titles = ["Trial", ...names, ...results.map((column) => column || "Note"), `Expected ${study.metrics[0]}`];
  return table("The plate", titles, rows);
}

/** @param {number} row @param {number} column */
const cellId = (row, column) => `cell-${row}-${column}`;

/**
 * Enter goes to the next result, and from the last one to the Save button. So it never saves by itself.
 * @param {KeyboardEvent} event @param {number} row @param {number} column @param {number} lastResult @param {number} firstResult
 */
function move(event, row, column, lastResult, firstResult) {
  if (event.isComposing || (event.target instanceof HTMLSelectElement && event.key !== "Enter")) return;
  const save = document.getElementById("save");
  const cell = (/** @type {number} */ down, /** @type {number} */ across) =>
    document.getElementById(cellId(down, across));
  const next = column < lastResult ? cell(row, Math.max(column + 1, firstResult)) : cell(row + 1, firstResult);
  const targets = new Map([
    ["Enter", next ?? save],
    ["ArrowDown", cell(row + 1, column)],
    ["ArrowUp", cell(row - 1, column)],
  ]);
  if (!targets.has(event.key)) return;
  event.preventDefault();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return save?.click();
  const target = targets.get(event.key);
  target?.focus();
  if (target instanceof HTMLInputElement) target.select();
}

/**
 * A block from a spreadsheet fills the cells below and to the right.
 * @param {ClipboardEvent} event @param {import("./plate.js").Plate} plate @param {Trial[]} trials @param {string[]} columns
 */
function paste(event, plate, trials, columns) {
  const text = (event.clipboardData?.getData("text/plain") ?? "").replace(/(\r\n?|\n)$/, "");
  if (!/[\t\r\n]/.test(text)) return;
  event.preventDefault();
  const block = text.split(/\r\n?|\n/).map((line) => line.split("\t"));
  if (block[0][0].trim().toLowerCase() === columns[0].toLowerCase() && columns[0] !== NOTE) block.shift(); // a header
  const width = Math.max(...block.map((cells) => cells.length));
  if (block.length > trials.length || width > columns.length) {
    const size = (/** @type {number} */ down, /** @type {number} */ across) =>
      `${plural(down, "row")} of ${plural(across, "column")}`;
    announce(
      `Nothing was pasted. You copied ${size(block.length, width)}, and from here there are ${size(trials.length, columns.length)}.`,
    );
    return;
  }
  plate.type(
    block.flatMap((cells, row) =>
      cells.map((cell, place) => ({ trial: trials[row], column: columns[place], text: cell })),
    ),
  );
}
