// Where the cells of a block from a spreadsheet belong in the bench's grid.
import { NOTE } from "./plate.js";
import { plural } from "./values.js";

/** @typedef {{ trials: Trial[], columns: string[] }} Layout */

// A spreadsheet puts quotes around a cell that holds a tab or a line break.
const CELL = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n)/g;
const TRIAL = "trial";
const STATE = "state"; // a downloaded plate has this column, and the grid does not

/** Rows of cells. @param {string} text */
export function blockOf(text) {
  const lines = text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
  const block = [];
  let cells = [];
  for (const [, quoted, plain, end] of lines.matchAll(CELL)) {
    cells.push(plain ?? quoted.replaceAll('""', '"').replace(/\s+/g, " "));
    if (end === "\t") continue;
    block.push(cells);
    cells = [];
  }
  return block;
}

/**
 * It fills the cells below and to the right of the focus. But a header says which column is which, and a column
 * named Trial which row. A block that does not fit is refused.
 * @param {string[][]} block
 * @param {Layout} layout
 * @param {number} row
 * @param {number} column
 */
export function placed(block, layout, row, column) {
  const header = isHeader(block[0], layout.columns) ? block[0] : undefined;
  const body = header ? block.slice(1) : block;
  const columns = header ? namedColumns(header, body, layout.columns) : layout.columns.slice(column);
  const numbering = header?.findIndex((title, place) => plain(title) === TRIAL && columns[place] === undefined) ?? -1;
  const trials = numbering < 0 ? layout.trials.slice(row) : numberedTrials(body, numbering, layout.trials);

  const width = Math.max(0, ...body.map((cells) => cells.length));
  if (body.length > trials.length || width > columns.length) {
    const room = size(trials.length, columns.length);
    throw new Error(`You copied ${size(body.length, width)}, and from here there are ${room}.`);
  }
  const cells = [];
  for (const [down, texts] of body.entries()) {
    for (const [across, text] of texts.entries()) {
      const name = columns[across];
      if (name !== undefined) cells.push({ trial: trials[down], column: name, text });
    }
  }
  return cells;
}

/** @param {string} title */
const plain = (title) => title.trim().toLowerCase();

/** @param {number} rows @param {number} columns */
const size = (rows, columns) => `${plural(rows, "row")} of ${plural(columns, "column")}`;

/** @param {string} title @param {string[]} columns */
function columnNamed(title, columns) {
  if (!title.trim()) return undefined;
  const exact = columns.find((column) => column === title);
  return exact ?? columns.find((column) => plain(column === NOTE ? "note" : column) === plain(title));
}

/** @param {string[]} cells @param {string[]} columns */
function isHeader(cells, columns) {
  return plain(cells[0]) === TRIAL || columnNamed(cells[0], columns) !== undefined;
}

/**
 * Undefined for one that is passed over.
 * @param {string[]} header
 * @param {string[][]} body
 * @param {string[]} columns
 */
function namedColumns(header, body, columns) {
  const width = Math.max(header.length, ...body.map((cells) => cells.length));
  /** @type {(string | undefined)[]} */
  const found = [];
  for (let place = 0; place < width; place++) {
    const title = header[place] ?? "";
    const column = columnNamed(title, columns);
    const isNeeded = ![TRIAL, STATE].includes(plain(title)) && body.some((cells) => cells[place]?.trim());
    if (isNeeded && !title.trim()) throw new Error(`Column ${place + 1} of the block has no header.`);
    if (isNeeded && column === undefined) throw new Error(`The plate has no column "${title}".`);
    if (column !== undefined && found.includes(column)) throw new Error(`Two columns are named "${title}".`);
    found.push(column);
  }
  return found;
}

/** @param {string[][]} body @param {number} place Of the column with the numbers. @param {Trial[]} trials */
function numberedTrials(body, place, trials) {
  const unused = new Map(trials.map((trial) => [trial.number, trial]));
  return body.map((cells) => {
    const number = cells[place]?.trim() ?? "";
    const trial = unused.get(number);
    if (!trial) throw new Error(`Trial "${number}" is not on the plate, or comes twice.`);
    unused.delete(number);
    return trial;
  });
}
