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
import { settingBox } from "./fields.js";
import { grid } from "./grid.js";
import { announce } from "./overlays.js";
import { valueOf, wholeNumber } from "./parsing.js";
import { Plate } from "./plate.js";
import { isOpen, openButton, stateOf } from "./trial.js";
import { downloads } from "./trials.js";
import { offerUndo } from "./undo.js";
import { isSame, measured, named, parameterNames, plural } from "./values.js";
import { h } from "./view.js";

const MOST_ROWS = 1_000; // as many as can be saved together
const MOST_OVERDUE = 8; // the latest; in a cluster's study they would crowd out the rest
const SAVE = "save the plate";

/** @param {LiveStudy} live */
export function benchTab(live) {
  const plate = new Plate(live.study);
  const found = loaded(`bench ${live.study.id}`, live.study.revision, () => trialsOnBench(live));
  const content = once(found, ({ trials, hasMore }) => {
    const open = trials.filter(isOpen);
    const overtaken = isBusy(SAVE) ? [] : trials.filter((trial) => !isOpen(trial) && plate.typed[trial.number]);
    return [
      overtaken.map((trial) => overtakenRow(live, plate, trial)),
      open.length ? plateView(live, plate, open) : quiet("Nothing is running."),
      hasMore && quiet(`These are the first ${plural(MOST_ROWS, "trial")}. The others follow once they are saved.`),
    ];
  });
  return [live.canEdit && h("div.unprinted", askCard(live)), card("To run", content)];
}

/** The running ones, the latest overdue ones, and any other with something typed. @param {LiveStudy} live */
async function trialsOnBench(live) {
  const latestOverdue = { state: "STATE_EXPIRED", order_by: "-number", page_size: MOST_OVERDUE };
  const overdue = await live.call("ListTrials", latestOverdue);
  const running = await runningTrials(live);
  const listed = new Map([...running.trials, ...overdue.trials].map((trial) => [trial.number, trial]));
  for (const number of Object.keys(new Plate(live.study).typed)) {
    if (listed.has(number)) continue;
    const { trial } = await live.call("GetTrial", { trial: number });
    const plate = new Plate(live.study); // anew, since typing goes on during the call
    if (!isOpen(trial) && plate.isSaved(trial)) plate.clear([number]);
    else listed.set(number, trial);
  }
  const trials = [...listed.values()].sort((a, b) => Number(a.number) - Number(b.number));
  return { trials, hasMore: running.hasMore };
}

/** @param {LiveStudy} live */
async function runningTrials(live) {
  /** @type {Trial[]} */
  const trials = [];
  let page_token = "";
  do {
    const page_size = MOST_ROWS - trials.length;
    const page = await live.call("ListTrials", { state: "STATE_RUNNING", page_token, page_size });
    trials.push(...page.trials);
    page_token = page.next_page_token;
  } while (page_token && trials.length < MOST_ROWS);
  return { trials, hasMore: Boolean(page_token) };
}

/** @param {LiveStudy} live */
function askCard(live) {
  const typed = live.state("ask", () => ({ count: "1", same: "", fixed: "", values: named() }));
  const options = [["", "nothing"], ...parameterNames(live.definition)];
  const fixed = live.definition.parameters.find(({ name }) => name === typed.fixed);

  async function ask() {
    const count = Number(wholeNumber(typed.count, "How many"));
    const { trials } = await live.change("Ask", {
      count,
      same: typed.same ? [typed.same] : [],
      fixed: fixed && { [fixed.name]: valueOf(fixed, typed.values[fixed.name] ?? "", fixed.name) },
    });
    if (trials.length < count) announce(`The budget or the settings left room for only ${trials.length} of ${count}.`);
  }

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
  const numbers = trials.map((trial) => trial.number);
  const tools = h(
    "div.row.unprinted",
    downloads(live, `${live.study.name} plate`, numbers),
    button("Print", () => print()),
    live.canEdit && tick(options, "editsSettings", "Edit the settings really run"),
  );
  const help = h(
    "p.quiet.unprinted",
    "Type or paste the results, with a dash for any that was not measured. Enter moves on, and Ctrl+Enter saves. ",
    "To fail or skip a trial, press its number.",
  );
  const filled = trials.filter((trial) => plate.hasResult(trial));
  const props = { id: "save", onclick: () => attempt(SAVE, () => save(live, filled)), "aria-disabled": isBusy(SAVE) };
  const saveButton = h("button.primary", props, `Save ${plural(filled.length, "result")}`);
  const saving = h("div.saving.unprinted", saveButton, refusal(SAVE));
  return [tools, live.canEdit && help, grid(live, plate, trials, options.editsSettings), live.canEdit && saving];
}

/** @param {LiveStudy} live @param {Trial[]} filled */
async function save(live, filled) {
  if (!filled.length) throw new Error("Type a result first.");
  const plate = new Plate(live.study);
  const trials = filled.map((trial) => trial.number);
  const sent = Object.fromEntries(trials.map((trial) => [trial, plate.typed[trial]]));
  await live.change("TellMany", { rows: filled.map((trial) => plate.row(trial)) });
  // A row that was edited during the call stays, and shows as not saved.
  const now = new Plate(live.study).typed;
  plate.clear(trials.filter((trial) => isSame(now[trial], sent[trial])));
  offerUndo(live, `Saved ${plural(trials.length, "result")}.`, trials, async () => {
    await live.change("Reopen", { trials });
    plate.restore(sent);
  });
}

/**
 * A trial that ended elsewhere while something was typed for it.
 * @param {LiveStudy} live
 * @param {Plate} plate
 * @param {Trial} trial
 */
function overtakenRow(live, plate, trial) {
  const metrics = live.study.metrics.filter((metric) => measured(trial, metric));
  const stored = metrics.map((metric) => `${metric} ${measured(trial, metric)}`).join(", ");
  const typed = Object.entries(plate.typed[trial.number]).map(([column, text]) => `${column || "note"} ${text}`);
  const standing = [`Trial ${trial.number} is ${stateOf(trial)} by now`, stored].filter(Boolean).join(", with ");
  return h(
    "div.row.unprinted",
    { key: trial.number },
    h("p.problem", `${standing}. You typed ${typed.join(", ")}, which is not saved. Open the trial to correct it.`),
    openButton(live, trial.number),
    button("Discard what I typed", () => plate.clear([trial.number])),
  );
}
