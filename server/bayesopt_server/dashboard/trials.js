// Asking for trials, typing their results, and mending them.
import * as charts from "./charts.js";
import { button, card, element, fill, form, labelled, numberInput, options, quiet, row, show, table } from "./dom.js";
import { mendingButtons, withReason } from "./mending.js";
import { holdClicks } from "./presses.js";
import { sheetControls } from "./sheets.js";
import { digits, exact, measurement, number, own, range, result, setting, word } from "./values.js";

export function trialsTab(view) {
  const [running, status, curves, past] = Array.from({ length: 4 }, () => element("div"));
  const learning = Object.assign(card("Learning curves", curves), { hidden: true });
  const names = () => view.definition.parameters.map(({ name }) => name);
  const ranked = view.metrics.flatMap((metric) => [
    [`Highest ${metric}`, `-${metric}`],
    [`Lowest ${metric}`, metric],
  ]);
  const orders = [["Newest", "-number"], ["Oldest", "number"], ...ranked];
  const order = element(
    "select",
    { onchange: () => turnTo([""]) },
    options(
      orders.map(([title]) => title),
      orders.map(([, value]) => value),
    ),
  );
  let [tokens, columns, suspects, checkedAt] = [[""], "", new Set(), -Infinity];
  const [body, open] = [element("tbody"), new Map()];

  const expectation = ({ expected }) => {
    const estimate = own(expected, view.targets[0]);
    return estimate
      ? element("span.quiet.unbroken", `${digits(estimate.value, 3)} (${range(estimate.low, estimate.high)})`)
      : "";
  };

  function askForm() {
    const [count, same] = [
      numberInput({ value: 1 }),
      element("select", options(["nothing", ...names()], ["", ...names()])),
    ];
    const ask = () =>
      view.change("Ask", { count: number(count.value, "How many"), same: same.value ? [same.value] : [] });
    return form([labelled("How many", count), labelled("The batch shares", same)], "Ask for trials", ask);
  }

  function runningRow(trial) {
    const boxes = view.metrics.map((metric) => [
      metric,
      numberInput({ ariaLabel: `${metric} of trial ${trial.number}` }),
    ]);
    const save = button("Save", status, () => view.change("Tell", { trial: trial.number, result: result(boxes) }));
    // Enter goes on to the next blank box, so that it never stores a result that is half typed.
    boxes.forEach(([, box], position) =>
      box.addEventListener("keydown", ({ key, isComposing }) => {
        if (key !== "Enter" || isComposing) return;
        const [, blank] = boxes.slice(position + 1).find(([, later]) => !later.value.trim()) ?? [];
        if (blank) blank.focus();
        else save.click();
      }),
    );
    const fail = button("Failed", status, () =>
      withReason(view, `Trial ${trial.number}: these settings do not work`, "Mark as failed", "Fail", () => ({
        trial: trial.number,
      })),
    );
    const cancel = button("Not run", status, () => view.change("Cancel", { trial: trial.number }));
    const editing = view.canEdit ? [...boxes.map(([, box]) => box), element("td.actions", save, fail, cancel)] : [];
    const cells = names().map((name) => [name, element("td")]);
    function showSettings(params) {
      for (const [name, cell] of cells) {
        const text = setting(own(params, name));
        if (cell.textContent !== text) fill(cell, text); // or a selection made for copying would be lost
      }
    }
    const contents = [trial.number, ...cells.map(([, cell]) => cell), expectation(trial), ...editing];
    return { boxes, showSettings, row: row(contents) };
  }

  // Rows are only added and removed, and one that is being typed into stays even if its trial ends elsewhere.
  async function showRunning() {
    const lists = await Promise.all(
      ["STATE_RUNNING", "STATE_EXPIRED"].map((state) =>
        view.call("ListTrials", { state, order_by: "-number", page_size: 100 }),
      ),
    );
    const trials = [...lists[0].trials.toReversed(), ...lists[1].trials.slice(0, 8)];
    const titles = ["Trial", ...names(), `Expected ${view.targets[0]}`, ...(view.canEdit ? [...view.metrics, ""] : [])];
    const hasNewColumns = columns !== JSON.stringify(titles);
    if (hasNewColumns) {
      columns = JSON.stringify(titles);
      open.clear();
      fill(body);
    }
    const rowsBefore = open.size;
    for (const [id, each] of open) {
      const isTypedInto =
        each.row.contains(document.activeElement) &&
        each.boxes.some(([, box]) => box.value) &&
        !each.row.querySelector(":disabled");
      if (isTypedInto || trials.some((trial) => trial.number === id)) continue;
      open.delete(id);
      each.row.remove();
    }
    if (open.size < rowsBefore) holdClicks(body);
    for (const trial of trials) {
      if (!open.has(trial.number)) {
        open.set(trial.number, runningRow(trial));
        body.append(open.get(trial.number).row);
      }
      open.get(trial.number).showSettings(trial.params);
    }
    if (!open.size)
      return quiet(view.canEdit ? "Nothing is running. Ask for trials to get settings to try." : "Nothing is running.");
    return running.contains(body) && !hasNewColumns ? undefined : table(titles, body);
  }

  async function tick() {
    const { reports } = open.size
      ? await view.call("ListReports", { trials: [...open.keys()].slice(-12) })
      : { reports: [] };
    learning.hidden = !reports.length;
    if (reports.length) await show(curves, () => charts.curves(curves, view.targets[0], reports));
  }

  function pastCells(trial) {
    const isInfeasible = trial.state === "STATE_COMPLETED" && !trial.feasible && !trial.excluded;
    const flags = [
      trial.excluded && "excluded",
      isInfeasible && (trial.outside ? "outside the space" : "not feasible"),
      trial.reason,
      trial.note,
    ];
    const remarks = [
      suspects.has(trial.number) && element("strong.problem", "possible typo "),
      flags.filter(Boolean).join("; "),
      Object.entries(trial.attrs)
        .toSorted()
        .map(([name, value]) => element("div.attr", element("span.quiet", `${name}: `), exact(value))),
    ];
    const measured = view.metrics.map((metric) =>
      own(trial.metrics, metric) === undefined ? "" : element("strong", measurement(trial.metrics[metric])),
    );
    const cells = [
      trial.number,
      word(trial.state),
      ...names().map((name) => setting(own(trial.params, name))),
      ...measured,
      expectation(trial),
      remarks,
    ];
    const isOpen = ["running", "queued", "expired"].includes(word(trial.state));
    return view.canEdit
      ? [...cells, element("td.actions", !isOpen && mendingButtons(view, trial.number, trial.excluded, status))]
      : cells;
  }

  async function showPast() {
    const page = await view.call("ListTrials", { order_by: order.value, page_size: 50, page_token: tokens.at(-1) });
    if (!page.trials.length) return quiet("No trials yet.");
    const back = tokens.length > 1 && button("Previous", status, () => turnTo(tokens.slice(0, -1)));
    const on = page.next_page_token && button("Next", status, () => turnTo([...tokens, page.next_page_token]));
    const titles = [
      "Trial",
      "State",
      ...names(),
      ...view.metrics,
      `Expected ${view.targets[0]}`,
      "Remarks",
      ...(view.canEdit ? [""] : []),
    ];
    return [table(titles, page.trials.map(pastCells)), element("div.row", back, on)];
  }

  function turnTo(newTokens) {
    tokens = newTokens;
    return show(past, showPast);
  }

  async function modelChecks(metric) {
    const { feasible, infeasible } = await view.call("GetProgress", { metric });
    return feasible.trials.length + infeasible.trials.length < 2
      ? []
      : (await view.call("CheckModel", { metric })).checks;
  }

  // It fits models, so on a long study it is done seldom.
  async function lookForTypos() {
    if (view.study.trial_count < 9 || performance.now() - checkedAt < (view.study.trial_count > 100) * 30000) return;
    checkedAt = performance.now();
    const checks = await modelChecks(view.targets[0]).catch(() => []);
    const found = checks.filter((check) => check.suspect).map((check) => check.trial);
    if (String(found) !== String([...suspects])) await show(past, showPast, (suspects = new Set(found)));
  }

  async function refresh() {
    await Promise.all([show(running, showRunning).then(tick), show(past, showPast)]);
    lookForTypos();
  }

  const all = card("All trials", element("div.row.spread", labelled("Order", order), sheetControls(view)), past);
  return {
    content: element(
      "div.stack",
      card("To run", view.canEdit && askForm(), element("div.row"), running, status),
      learning,
      all,
    ),
    refresh,
    tick,
  };
}
