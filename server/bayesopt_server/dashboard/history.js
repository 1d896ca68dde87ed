// Every change: who, when, from what to what, and why.
import { card, labelled, numberBox, picker, quiet, row, table } from "./controls.js";
import { paged } from "./paging.js";
import { time } from "./values.js";
import { h } from "./view.js";

const PAGE = 100;
const STUDY_KINDS = ["created", "imported", "updated", "renamed", "shared"];
const MENDING_KINDS = ["corrected", "excluded", "included", "reopened", "amended", "annotated"];
const KINDS = new Map([
  ["Edits and corrections", [...STUDY_KINDS, ...MENDING_KINDS]],
  ["Results", ["completed", "corrected", "failed", "stopped"]],
  ["Everything", []],
]);

/** @param {LiveStudy} live */
export function historyTab(live) {
  const filter = live.state("history", () => ({ kinds: "Edits and corrections", trial: "" }));
  const trial = /^\d+$/.test(filter.trial.trim()) ? filter.trial.trim() : undefined;
  const controls = row(
    labelled("Show", picker(filter, "kinds", [...KINDS.keys()], { disabled: Boolean(trial) })),
    labelled("Only trial", numberBox(filter, "trial")),
  );
  return card("History", controls, changes(live, trial ? { trial } : { kinds: KINDS.get(filter.kinds) }));
}

/** @param {LiveStudy} live @param {object} filter */
function changes(live, filter) {
  return paged(live, "ListChanges", { ...filter, page_size: PAGE }, (page) => {
    const titles = ["When", "Who", "What", "Trial", "Change", "Why"];
    return page.changes.length ? table("Changes", titles, page.changes.map(changeRow)) : quiet("None yet.");
  });
}

/** @param {Change} change */
function changeRow({ event, lines }) {
  const change = lines.map((line) => h("div", line));
  return { key: event.revision, cells: [time(event.time), event.who, event.kind, event.trial, change, event.reason] };
}
