// Charts, which the server draws. It escapes users' text in them, and the page's policy lets no inline script run.
import { labelled, once, picker, quiet } from "./controls.js";
import { openTrial } from "./trial.js";
import { h } from "./view.js";

/** A click on a trial's mark opens the trial. @param {string[]} drawn @param {import("./live.js").LiveStudy} [live] */
export function figures(drawn, live) {
  const onclick = (/** @type {{ target: Element }} */ { target }) => {
    const number = target.getAttribute("data-trial");
    if (number && live) openTrial(live, number);
  };
  return h("div.figures", { innerHTML: drawn.join(""), onclick });
}

/** @param {import("./live.js").LiveStudy} live @param {string} chart @param {object} request @param {Content} empty */
export function resultsChart(live, chart, request, empty) {
  const found = live.answer("DrawResults", { chart: `RESULTS_CHART_${chart}`, ...request });
  return once(found, (value) => (value.figures.length ? figures(value.figures, live) : empty));
}

/** @param {import("./live.js").LiveStudy} live @param {string} chart @param {object} request */
export function modelChart(live, chart, request) {
  const found = live.answer("DrawModel", { chart: `MODEL_CHART_${chart}`, ...request });
  const describe = (/** @type {{ figures: string[] }} */ value) =>
    value.figures.length ? figures(value.figures, live) : quiet("There is nothing to draw.");
  return once(found, describe, "Fitting the model…");
}

/** The metric that the charts show, and a control to choose another. @param {import("./live.js").LiveStudy} live */
export function shownMetric(live) {
  const { metrics } = live.study;
  const state = live.state("shown", () => ({ metric: metrics[0] }));
  if (!metrics.includes(state.metric)) state.metric = metrics[0];
  const options = metrics.map((metric) => [metric]);
  const control = metrics.length > 1 && h("div.row", labelled("Result shown", picker(state, "metric", options)));
  return { metric: state.metric, control };
}
