// Every change: who, when, from what to what, and why.
import { card, labelled, numberBox, picker, quiet, table } from "./controls.js";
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

/** @param {import("./live.js").LiveStudy} live */
export function historyTab(live) {
  const filter = live.state("history", () => ({ kinds: "Edits and corrections", trial: "" }));
  const trial = /^\d+$/.test(filter.trial.trim()) ? filter.trial.trim() : undefined;
  const controls = h(
    "div.row",
    labelled(
      "Show",
      picker(
        filter,
        "kinds",
        [...KINDS.keys()].map((title) => [title]),
        { disabled: Boolean(trial) },
      ),
    ),
    labelled("Only trial", numberBox(filter, "trial")),
  );
  return card("History", controls, changes(live, trial ? { trial } : { kinds: KINDS.get(filter.kinds) }));
}

/** @param {import("./live.js").LiveStudy} live @param {object} filter */
function changes(live, filter) {
  return paged(live, "ListChanges", { ...filter, page_size: PAGE }, (page) => {
    const rows = page.changes.map((/** @type {any} */ { event, lines }) => ({
      key: event.revision,
      cells: [
        time(event.time),
        event.who,
        event.kind,
        event.trial,
        lines.map((/** @type {string} */ line) => h("div", line)),
        event.reason,
      ],
    }));
    return rows.length ? table("Changes", ["When", "Who", "What", "Trial", "Change", "Why"], rows) : quiet("None yet.");
  });
}
