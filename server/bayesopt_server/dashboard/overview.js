// What is best, how sure are we, and should we go on?
import { FITTING, figures, resultsChart, shownMetric } from "./charts.js";
import { button, card, once, quiet } from "./controls.js";
import { settingList } from "./fields.js";
import { openTrial } from "./trial.js";
import { trialTable } from "./trials.js";
import { expected, interval, measured, measurement, objectives, plural, range, rounded } from "./values.js";
import { h } from "./view.js";

const MOST_SUSPECTS = 5;
const MOST_ON_FRONT = 50;

/** @param {LiveStudy} live */
export function overviewTab(live) {
  const goals = objectives(live.definition);
  const { metric, control } = shownMetric(live);
  const counts = live.answer("GetProgress").value?.counts;
  const start = h(
    "p",
    "No results yet. ",
    live.canEdit && h("a", { href: `#/${live.study.id}/bench` }, "Go to the bench."),
  );
  const best = goals.length > 0 && card("Best observed", bestTrial(live, goals.includes(metric) ? metric : goals[0]));
  const recommended = !live.definition.explore && recommendation(live);
  const progress = card("Progress", control, resultsChart(live, "PROGRESS", { metric }, start));
  return [
    Number(counts?.completed) > 1 && suspects(live),
    h(
      "div.columns",
      recommended && card("Recommended settings", recommended),
      best,
      card("Should we go on?", once(live.answer("GetAdvice"), verdict, FITTING), counts && tally(live.study, counts)),
    ),
    progress,
    goals.length > 1 && tradeOff(live),
    curves(live),
  ];
}

/** @param {string} text @param {string} name */
const headline = (text, name) => h("p.big", text, " ", h("small", name));

/** @param {LiveStudy} live */
function recommendation(live) {
  const { definition } = live;

  /** @param {Replies["Recommend"]} reply */
  function describe({ prediction }) {
    if (!prediction && definition.outcome_constraints.length)
      return quiet("No settings are 95% sure to keep the limits yet.");
    if (!prediction) return quiet("Nothing to recommend yet. It takes at least two results.");
    const metrics = live.study.metrics.filter((name) => Object.hasOwn(prediction.metrics, name));
    return [
      metrics.map((name) => beliefView(name, prediction.metrics[name], objectives(definition).includes(name))),
      prediction.extrapolating && quiet("Few trials are near these settings."),
      settingList(definition, prediction.params),
    ];
  }

  return once(live.answer("Recommend"), describe, FITTING);
}

/** @param {string} metric @param {Belief} belief @param {boolean} isObjective */
function beliefView(metric, belief, isObjective) {
  const sure = `95% sure that it lies from ${range(interval(belief.true_quantiles))}`;
  if (!isObjective) return quiet(`${metric} ${expected(belief)}: ${sure}`);
  return [headline(expected(belief), `${metric}, expected`), quiet(sure)];
}

/** @param {LiveStudy} live @param {string} metric */
function bestTrial(live, metric) {
  return once(live.answer("GetBest", { metric }), ({ trial }) => {
    if (!trial) return quiet("No feasible result yet.");
    const others = live.study.metrics.filter((name) => name !== metric && Object.hasOwn(trial.metrics, name));
    const where = [`Trial ${trial.number}`, ...others.map((name) => `${name} ${measured(trial, name)}`)];
    const value = headline(measured(trial, metric), `${metric}, measured`);
    return [value, quiet(where.join(", ")), settingList(live.definition, trial.params)];
  });
}

/** @param {{ stop: boolean, reason: string }} advice */
const verdict = ({ stop, reason }) => [h("p.big", stop ? "You can stop" : "Keep going"), quiet(reason)];

/** @param {Study} study @param {Record<string, string>} counts */
function tally({ definition: { budget }, spent }, counts) {
  const states = ["completed", "running", "queued", "failed", "stopped"].filter((state) => Number(counts[state]));
  const text = states.map((state) => `${Number(counts[state]).toLocaleString("en")} ${state}`).join(", ");
  const used = budget && [
    h("progress", { max: Number(budget), value: Math.min(Number(spent), Number(budget)), "aria-label": "Budget used" }),
    quiet(`${spent} of a budget of ${plural(budget, "trial")}`),
  ];
  return [h("p", text || "No trials yet"), used];
}

/** @param {LiveStudy} live */
function suspects(live) {
  const checks = live.answer("CheckModel").value?.checks ?? [];
  const shown = checks.filter(({ suspect }) => suspect).slice(0, MOST_SUSPECTS);
  const rows = shown.map((check) => suspectRow(live, check));
  return rows.length > 0 && h("section.card.alert", h("h2", "Possible typos"), rows);
}

/** @param {LiveStudy} live @param {Check} check */
function suspectRow(live, check) {
  const { trial, metric, predicted } = check;
  const usual = rounded(predicted.value, predicted.high - predicted.low);
  const doubt = `Trial ${trial} has ${metric} ${measurement(check.measured)}, where the others suggest ${usual}.`;
  const opening = button(`Open trial ${trial}`, () => openTrial(live, trial));
  return h("div.row.spread", h("p", doubt), opening);
}

/** @param {LiveStudy} live */
function tradeOff(live) {
  const front = once(live.answer("ListPareto", { page_size: MOST_ON_FRONT }), ({ trials, next_page_token }) => [
    trials.length > 0 && trialTable(live, "The Pareto front", trials),
    next_page_token && quiet(`These are its first ${MOST_ON_FRONT} trials.`),
  ]);
  const lead = quiet(
    "No other trial beats those of the Pareto front on every objective. Pick one to see its settings.",
  );
  return card("Trade-off", lead, resultsChart(live, "TRADE_OFF", {}, null), front);
}

/** @param {LiveStudy} live */
function curves(live) {
  const version = `${live.study.revision} ${live.polls}`; // a report makes no event
  const drawn = live.answer("DrawResults", { chart: "RESULTS_CHART_CURVES" }, version).value?.figures ?? [];
  return drawn.length > 0 && card("Learning curves", figures(drawn, live));
}
