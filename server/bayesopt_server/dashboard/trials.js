// Every trial, and sheets of them.
import { download } from "./api.js";
import { act, button, card, labelled, picker, quiet, table } from "./controls.js";
import { paged } from "./paging.js";
import { openButton, remarks, stateOf } from "./trial.js";
import { openUpload } from "./upload.js";
import { measurement, own, setting } from "./values.js";
import { h } from "./view.js";

/** @typedef {import("./live.js").LiveStudy} LiveStudy */

const PAGE = 50;
const STATES = ["running", "completed", "failed", "stopped", "cancelled"];

/** @param {LiveStudy} live */
export function trialsTab(live) {
  const filter = live.state("trials", () => ({ order_by: "-number", state: "STATE_UNSPECIFIED" }));
  const ranked = live.study.metrics.flatMap((metric) => [
    [`-${metric}`, `Highest ${metric}`],
    [metric, `Lowest ${metric}`],
  ]);
  const states = [["STATE_UNSPECIFIED", "any"], ...STATES.map((state) => [`STATE_${state.toUpperCase()}`, state])];
  const controls = h(
    "div.row",
    labelled("Order", picker(filter, "order_by", [["-number", "Newest"], ["number", "Oldest"], ...ranked])),
    labelled("State", picker(filter, "state", states)),
    downloads(live, live.study.name),
    live.canEdit && button("Upload a sheet", () => openUpload(live)),
  );
  const list = paged(live, "ListTrials", { ...filter, page_size: PAGE }, ({ trials }) =>
    trials.length ? trialTable(live, "Trials", trials) : quiet("No trials."),
  );
  return card("All trials", controls, list);
}

/** @param {LiveStudy} live @param {string} name Of the file. @param {string[]} trials All, if there are none. */
export function downloads(live, name, trials = []) {
  const save = async (/** @type {string} */ format) =>
    download(`${name}.${format}`, (await live.call("ExportTable", { format, trials })).content);
  return [act("Download CSV", () => save("csv")), act("Download Excel", () => save("xlsx"))];
}

/** @param {LiveStudy} live @param {string} name @param {Trial[]} trials */
export function trialTable(live, name, trials) {
  const { metrics } = live.study;
  const parameters = live.definition.parameters.map((parameter) => parameter.name);
  const rows = trials.map((trial) => ({
    key: trial.number,
    cells: [
      openButton(live, trial.number),
      stateOf(trial),
      ...metrics.map(
        (metric) => own(trial.metrics, metric) !== undefined && h("strong", measurement(trial.metrics[metric])),
      ),
      ...parameters.map((parameter) => setting(own(trial.params, parameter))),
      remarks(trial),
    ],
  }));
  return table(name, ["Trial", "State", ...metrics, ...parameters, "Remarks"], rows);
}
