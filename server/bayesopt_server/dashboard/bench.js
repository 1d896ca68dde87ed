// Asking for a plate of trials, and saving its results together.
import {
  attempt,
  button,
  card,
  form,
  isBusy,
  labelled,
  numberBox,
  once,
  picker,
  quiet,
  refusal,
  tick,
} from "./controls.js";
import { loaded } from "./data.js";
import { named, settingBox } from "./fields.js";
import { grid } from "./grid.js";
import { announce } from "./overlays.js";
import { Plate } from "./plate.js";
import { isOpen, openButton, stateOf } from "./trial.js";
import { downloads } from "./trials.js";
import { measurement, plural, valueOf, wholeNumber } from "./values.js";
import { h } from "./view.js";

/** @typedef {import("./live.js").LiveStudy} LiveStudy */

const MOST_ROWS = 1_000; // as many as can be saved together
const MOST_OVERDUE = 8; // the latest; in a cluster's study they would crowd out the rest
const SAVE = "save the plate";

/** @param {LiveStudy} live */
export function benchTab(live) {
  const plate = new Plate(live.study);
  const found = loaded(`bench ${live.study.id}`, live.study.revision, () => trialsOnBench(live));
  const describe = (/** @type {{ trials: Trial[], hasMore: boolean }} */ { trials, hasMore }) => {
    const open = trials.filter(isOpen);
    const overtaken = isBusy(SAVE) ? [] : trials.filter((trial) => !isOpen(trial) && plate.typed[trial.number]);
    return [
      overtaken.map((trial) => overtakenRow(live, plate, trial)),
      open.length ? plateView(live, plate, open) : quiet("Nothing is running."),
      hasMore && quiet(`These are the first ${plural(MOST_ROWS, "trial")}. The others follow once they are saved.`),
    ];
  };
  return [live.canEdit && h("div.unprinted", askCard(live)), card("To run", once(found, describe))];
}

/** The running ones, the latest overdue ones, and any other with something typed. @param {LiveStudy} live */
async function trialsOnBench(live) {
  const overdue = await live.call("ListTrials", {
    state: "STATE_EXPIRED",
    order_by: "-number",
    page_size: MOST_OVERDUE,
  });
  /** @type {Trial[]} */
  const running = [];
  let page_token = "";
  do {
    const page = await live.call("ListTrials", {
      state: "STATE_RUNNING",
      page_token,
      page_size: MOST_ROWS - running.length,
    });
    running.push(...page.trials);
    page_token = page.next_page_token;
  } while (page_token && running.length < MOST_ROWS);
  const listed = new Map([...running, ...overdue.trials].map((trial) => [trial.number, trial]));
  for (const trial of Object.keys(new Plate(live.study).typed))
    if (!listed.has(trial)) listed.set(trial, (await live.call("GetTrial", { trial })).trial);
  return { trials: [...listed.values()].sort((a, b) => a.number - b.number), hasMore: Boolean(page_token) };
}

/** @param {LiveStudy} live */
function askCard(live) {
  const { parameters } = live.definition;
  const typed = live.state("ask", () => ({ count: "1", same: "", fixed: "", values: named() }));
  const options = [["", "nothing"], ...parameters.map(({ name }) => [name])];
  const fixed = parameters.find(({ name }) => name === typed.fixed);
  const ask = () =>
    live.change("Ask", {
      count: Number(wholeNumber(typed.count, "How many")),
      same: typed.same ? [typed.same] : [],
      fixed: fixed && { [fixed.name]: valueOf(fixed, typed.values[fixed.name] ?? "", fixed.name) },
    });
  const fields = [
    labelled("How many", numberBox(typed, "count")),
    labelled("The same in all", picker(typed, "same", options)),
    labelled("Hold fixed", picker(typed, "fixed", options)),
    fixed && labelled("At", settingBox(fixed, typed.values)),
  ];
  return card("New trials", form("Ask for trials", ask, fields));
}

/** @param {LiveStudy} live @param {Plate} plate @param {Trial[]} trials */
function plateView(live, plate, trials) {
  const options = live.state("bench", () => ({ editsSettings: false }));
  const filled = trials.filter((trial) => plate.hasResult(trial));
  const numbers = trials.map((trial) => trial.number);
  const tools = h(
    "div.row.unprinted",
    downloads(live, `${live.study.name} plate`, numbers),
    button("Print", () => print()),
    live.canEdit && tick(options, "editsSettings", "Edit the settings really run"),
  );
  const onclick = () => attempt(SAVE, () => save(live, plate, filled));
  const saving = h(
    "div.saving.unprinted",
    h(
      "button.primary",
      { id: "save", onclick, "aria-disabled": isBusy(SAVE) },
      `Save ${plural(filled.length, "result")}`,
    ),
    refusal(SAVE),
  );
  const help = h(
    "p.quiet.unprinted",
    "Type or paste the results, with a dash for any that was not measured. Enter moves on, and Ctrl+Enter saves. ",
    "To fail or skip a trial, press its number.",
  );
  return [tools, live.canEdit && help, grid(live, plate, trials, options.editsSettings), live.canEdit && saving];
}

/** @param {LiveStudy} live @param {Plate} plate @param {Trial[]} filled */
async function save(live, plate, filled) {
  if (!filled.length) throw new Error("Type a result first.");
  const trials = filled.map((trial) => trial.number);
  const typed = Object.fromEntries(trials.map((trial) => [trial, plate.typed[trial]]));
  await live.change("TellMany", { rows: filled.map((trial) => plate.row(trial)) });
  const since = new Plate(live.study).typed;
  plate.clear(trials.filter((trial) => JSON.stringify(since[trial]) === JSON.stringify(typed[trial])));
  announce(`Saved ${plural(trials.length, "result")}.`, async () => {
    await live.change("Reopen", { trials });
    plate.restore(typed);
  });
}

/** A trial that ended elsewhere while something was typed for it. @param {LiveStudy} live @param {Plate} plate @param {Trial} trial */
function overtakenRow(live, plate, trial) {
  const stored = Object.entries(trial.metrics).map(([metric, value]) => `${metric} ${measurement(value)}`);
  const typed = Object.entries(plate.typed[trial.number]).map(([column, text]) => `${column || "note"} ${text}`);
  const text = `Trial ${trial.number} is ${stateOf(trial)} by now${stored.length ? `, with ${stored.join(", ")}` : ""}.`;
  return h(
    "div.row.unprinted",
    { key: trial.number },
    h("p.problem", `${text} You typed ${typed.join(", ")}, which is not saved. Open the trial to correct it.`),
    openButton(live, trial.number),
    button("Discard what I typed", () => plate.clear([trial.number])),
  );
}
