// The bench's grid, which takes keys and pastes as a spreadsheet does.
import { table } from "./controls.js";
import { settingBox } from "./fields.js";
import { announce } from "./overlays.js";
import { isActive } from "./parsing.js";
import { blockOf, placed } from "./pasting.js";
import { NOTE } from "./plate.js";
import { expectation, openButton } from "./trial.js";
import { named, parameterNames, word } from "./values.js";
import { h } from "./view.js";

/**
 * @param {LiveStudy} live
 * @param {Plate} plate
 * @param {Trial[]} trials
 * @param {boolean} editsSettings
 */
export function grid(live, plate, trials, editsSettings) {
  const { definition, study } = live;
  const names = parameterNames(definition);
  const results = live.canEdit ? [...study.metrics, NOTE] : [];
  const columns = [...names, ...results];
  const resultPlaces = { first: names.length, last: names.length + study.metrics.length - 1 };

  /** @param {number} row @param {number} place Of the column. */
  function boxProps(row, place) {
    const trial = trials[row];
    const column = columns[place];
    return {
      id: cellId(row, place),
      "aria-label": `${column || "note"} of trial ${trial.number}`,
      autocomplete: "off",
      value: plate.text(trial, column),
      /** @param {BoxEvent} event */
      oninput: (event) => plate.type([{ trial, column, text: event.target.value }]),
      /** @param {KeyboardEvent} event */
      onkeydown: (event) => move(event, row, place, resultPlaces),
      /** @param {ClipboardEvent} event */
      onpaste: (event) => paste(event, row, place),
    };
  }

  /** @param {ClipboardEvent} event @param {number} row @param {number} place */
  function paste(event, row, place) {
    const block = blockOf(event.clipboardData?.getData("text/plain") ?? "");
    if (block.flat().length < 2) return; // the box takes a single value by itself
    event.preventDefault();
    try {
      plate.type(placed(block, { trials, columns }, row, place));
    } catch (error) {
      if (!(error instanceof Error)) throw error;
      announce(`Nothing was pasted. ${error.message}`);
    }
  }

  /** @param {Trial} trial @param {number} row */
  function settingCells(trial, row) {
    const isEditable = live.canEdit && (editsSettings || plate.hasOtherSettings(trial));
    return definition.parameters.map((parameter, place) => {
      if (!isActive(definition, parameter, (parent) => plate.text(trial, parent))) return "";
      const text = plate.text(trial, parameter.name);
      return isEditable ? settingBox(parameter, named([[parameter.name, text]]), boxProps(row, place)) : text;
    });
  }

  const rows = trials.map((trial, row) => ({
    key: trial.number,
    cells: [
      [openButton(live, trial.number), word(trial.state) === "expired" && h("span.quiet", " overdue")],
      ...settingCells(trial, row),
      ...results.map((column, i) => h(column === NOTE ? "input" : "input.number", boxProps(row, names.length + i))),
      h("span.quiet.unbroken", expectation(trial, study.metrics[0])),
    ],
  }));
  const titles = ["Trial", ...columns.map((column) => column || "Note"), `Expected ${study.metrics[0]}`];
  return table("The plate", titles, rows);
}

/** @param {number} row @param {number} column */
const cellId = (row, column) => `cell-${row}-${column}`;

/** @param {number} row @param {number} column */
const cell = (row, column) => document.getElementById(cellId(row, column));

/**
 * Enter goes to the next result, and from the last one to the Save button. So it never saves by itself.
 * @param {KeyboardEvent} event
 * @param {number} row
 * @param {number} column
 * @param {{ first: number, last: number }} results The columns that hold them.
 */
function move(event, row, column, results) {
  const isChoosing = event.target instanceof HTMLSelectElement && event.key !== "Enter";
  if (event.isComposing || isChoosing) return;
  const save = document.getElementById("save");
  const next = column < results.last ? cell(row, Math.max(column + 1, results.first)) : cell(row + 1, results.first);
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
