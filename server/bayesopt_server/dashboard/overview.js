// What is best, how sure are we, and should we go on?
import * as charts from "./charts.js";
import { card, element, fill, quiet, show } from "./dom.js";
import { mendingButtons } from "./mending.js";
import { digits, interval, measurement, objectives, plural, settings } from "./values.js";

export function overviewTab(view) {
  const [recommended, best, counts, advice, course, front, typos] = Array.from({ length: 7 }, () => element("div"));
  const goals = objectives(view.definition);
  const warning = element("section.card.alert", { hidden: true }, typos);
  const answers = [
    !view.definition.explore && card("Recommended settings", recommended),
    goals.length > 0 && card("Best observed", best),
    card("Should we go on?", advice, counts),
  ];
  const pictures = element("div.columns", card("Progress", course), goals.length > 1 && card("Trade-off", front));
  const figure = (text, name) => element("p.big", text, " ", element("small", name));

  async function recommendation() {
    const { prediction } = await view.call("Recommend");
    if (!prediction && view.definition.outcome_constraints.length)
      return quiet("No settings are 95% sure to keep the limits yet.");
    if (!prediction) return quiet("Nothing to recommend yet. It takes at least two results.");
    const range = (name) => `95% sure that it lies from ${interval(prediction.metrics[name].true_quantiles)}`;
    const expected = (name) => digits(prediction.metrics[name].mean);
    const others = Object.keys(prediction.metrics).filter((name) => !goals.includes(name));
    return [
      goals.map((name) => [figure(expected(name), `${name}, expected`), quiet(range(name))]),
      others.toSorted().map((name) => quiet(`${name} ${expected(name)}: ${range(name)}`)),
      prediction.extrapolating && quiet("Few trials are near these settings."),
      settings(view.definition, prediction.params),
    ];
  }

  async function bestTrial(metric) {
    const { trial } = await view.call("GetBest", { metric });
    if (!trial) return quiet("No feasible result yet.");
    const others = Object.entries(trial.metrics).filter(([name]) => name !== metric);
    const where = quiet(
      [`Trial ${trial.number}`, ...others.map(([name, value]) => `${name} ${measurement(value)}`)].join(", "),
    );
    return [
      figure(measurement(trial.metrics[metric]), `${metric}, measured`),
      where,
      settings(view.definition, trial.params),
    ];
  }

  async function verdict() {
    const { stop, reason } = await view.call("GetAdvice");
    return [element("p.big", stop ? "You can stop" : "Keep going"), quiet(reason)];
  }

  async function tradeOff(metric) {
    const [best, recent] = await Promise.all([
      view.call("ListPareto"),
      view.call("ListTrials", { state: "STATE_COMPLETED", order_by: "-number", page_size: 300 }),
    ]);
    if (!best.trials.length) return quiet("The trials that no other beats on every objective will appear here.");
    return charts.front(
      front,
      [goals.find((other) => other !== metric), metric],
      best.trials,
      recent.trials.filter((trial) => trial.feasible),
    );
  }

  async function suspects(count) {
    const found = count < 2 ? [] : (await view.call("CheckModel")).checks.filter((check) => check.suspect);
    warning.hidden = !found.length;
    return found.slice(0, 5).map(({ trial, metric, measured, predicted }) => {
      const doubt = element(
        "p",
        element("strong", "Possible typo. "),
        `Trial ${trial} has ${metric} ${measurement(measured)}, where the others suggest ${digits(predicted.value, 3)}.`,
      );
      const status = element("div");
      return element("div.row", doubt, view.canEdit && mendingButtons(view, trial, false, status), status);
    });
  }

  async function refresh() {
    const metric = goals.includes(view.metric) ? view.metric : goals[0];
    const cheap = [view.call("GetProgress", { metric: view.metric }), metric && show(best, () => bestTrial(metric))];
    [recommended, advice].forEach((place) => place.hasChildNodes() || fill(place, quiet("Fitting the model…")));
    const [progress] = await Promise.all(cheap);
    const [{ budget }, measured] = [
      view.definition,
      progress.feasible.trials.length + progress.infeasible.trials.length,
    ];
    const states = ["completed", "running", "queued", "failed", "stopped"].filter((state) =>
      Number(progress.counts[state]),
    );
    const tally = states.map((state) => `${Number(progress.counts[state]).toLocaleString("en")} ${state}`).join(", ");
    const bar = budget && [
      element("progress", { max: budget, value: view.study.spent, ariaLabel: "Budget used" }),
      quiet(`${view.study.spent} of a budget of ${plural(budget, "trial")}`),
    ];
    fill(counts, element("p", tally || "No trials yet"), bar);
    const start = element(
      "p",
      "No results yet. ",
      view.canEdit && element("a", { href: `#/${view.study.id}/trials` }, "Ask for the first trials."),
    );
    await Promise.all([
      !view.definition.explore && show(recommended, recommendation),
      show(advice, verdict),
      show(course, () => (measured ? charts.progress(course, view.metric, progress, view.study.trial_count) : start)),
      goals.length > 1 && show(front, () => tradeOff(metric)),
      show(typos, () => suspects(measured)),
    ]);
  }

  return { content: element("div.stack", warning, element("div.columns", answers), pictures), refresh, isHeavy: true };
}
