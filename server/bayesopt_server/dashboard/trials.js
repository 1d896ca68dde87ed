// Every trial, and sheets of them.
import { download } from "./api.js";
import { act, button, card, labelled, picker, quiet, row, table } from "./controls.js";
import { paged } from "./paging.js";
import { openButton, remarks, stateOf } from "./trial.js";
import { openUpload } from "./upload.js";
import { labelAt, measured, parameterNames } from "./values.js";
import { h } from "./view.js";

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
  const controls = row(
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
  /** @param {string} format */
  async function save(format) {
    const { content } = await live.call("ExportTable", { format, trials });
    download(`${name}.${format}`, content);
  }

  return [act("Download CSV", () => save("csv")), act("Download Excel", () => save("xlsx"))];
}

/** @param {LiveStudy} live @param {string} name @param {Trial[]} trials */
export function trialTable(live, name, trials) {
  const { definition, study } = live;
  const rows = trials.map((trial) => {
    const results = study.metrics.map((metric) => measured(trial, metric)).map((text) => text && h("strong", text));
    const settings = definition.parameters.map((parameter) => labelAt(parameter, trial.params));
    const cells = [openButton(live, trial.number), stateOf(trial), ...results, ...settings, remarks(definition, trial)];
    return { key: trial.number, cells };
  });
  return table(name, ["Trial", "State", ...study.metrics, ...parameterNames(definition), "Remarks"], rows);
}
