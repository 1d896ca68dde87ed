// A three-way merge of drafts, for when what a form was filled from has changed under the user's edits.
import { itemsOf } from "./choice_lists.js";
import { blankParameter, blankResult, nameOf } from "./draft.js";
import { isSame } from "./values.js";

/** The boxes that hold a list, and are merged item by item. */
const LISTS = new Map([
  ["rules", { split: linesOf, joint: "\n" }],
  ["values", { split: itemsOf, joint: "; " }],
]);

/** @param {string} text */
function linesOf(text) {
  return text.split("\n").filter((line) => line.trim());
}

/**
 * `theirs`, with the edits that turned `base` into `mine`. Where both changed one box, mine stays.
 * @param {Draft} base
 * @param {Draft} mine
 * @param {Draft} theirs
 * @returns {Draft}
 */
export function merged(base, mine, theirs) {
  return {
    ...mergedFields(base, mine, theirs),
    results: mergedRows(base.results, mine.results, theirs.results, blankResult("track")),
    parameters: mergedRows(base.parameters, mine.parameters, theirs.parameters, blankParameter()),
  };
}

/**
 * @template {{ name: string, stored?: { name: string } }} Row
 * @param {Row[]} base
 * @param {Row[]} mine
 * @param {Row[]} theirs
 * @param {Row} blank
 * @returns {Row[]}
 */
function mergedRows(base, mine, theirs, blank) {
  const rows = [];
  for (const their of theirs) {
    const original = base.find((row) => row.name === their.name);
    const my = mine.find((row) => (row.stored?.name ?? nameOf(row)) === their.name);
    if (my) rows.push(mergedFields(original ?? blank, my, their));
    else if (!original) rows.push(their); // otherwise the user has removed it
  }
  const added = mine.filter((row) => !row.stored && !theirs.some(({ name }) => name === nameOf(row)));
  return [...rows, ...added];
}

/**
 * @template {Record<string, any>} T
 * @param {T} base
 * @param {T} mine
 * @param {T} theirs
 * @returns {T}
 */
function mergedFields(base, mine, theirs) {
  const edits = new Map();
  for (const [field, my] of Object.entries(mine)) {
    if (field === "stored" || isSame(my, base[field])) continue;
    const list = LISTS.get(field);
    if (list && theirs[field] !== base[field]) {
      const items = mergedItems(list.split(base[field]), list.split(my), list.split(theirs[field]));
      edits.set(field, items.join(list.joint));
    } else edits.set(field, my);
  }
  return { ...theirs, ...Object.fromEntries(edits) };
}

/** @param {string[]} base @param {string[]} mine @param {string[]} theirs */
function mergedItems(base, mine, theirs) {
  const kept = theirs.filter((item) => mine.includes(item) || !base.includes(item));
  const added = mine.filter((item) => !base.includes(item) && !theirs.includes(item));
  return [...kept, ...added];
}
