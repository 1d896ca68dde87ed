// Charts, which the server draws. It escapes users' text in them, and the page's policy lets no inline script run.
import { labelled, once, picker, quiet, row } from "./controls.js";
import { openTrial } from "./trial.js";
import { h } from "./view.js";

export const FITTING = "Fitting the model…";

/** A click on a trial's mark opens the trial. @param {string[]} drawn @param {LiveStudy} [live] */
export function figures(drawn, live) {
  /** @param {{ target: Element }} event */
  function onclick({ target }) {
    const number = target.getAttribute("data-trial");
    if (number && live) openTrial(live, number);
  }

  return h("div.figures", { innerHTML: drawn.join(""), onclick });
}

/**
 * @param {LiveStudy} live
 * @param {string} chart
 * @param {object} request
 * @param {Content} empty
 */
export function resultsChart(live, chart, request, empty) {
  const found = live.answer("DrawResults", { chart: `RESULTS_CHART_${chart}`, ...request });
  return once(found, (value) => (value.figures.length ? figures(value.figures, live) : empty));
}

/** @param {LiveStudy} live @param {string} chart @param {object} request */
export function modelChart(live, chart, request) {
  const found = live.answer("DrawModel", { chart: `MODEL_CHART_${chart}`, ...request });
  const empty = quiet("There is nothing to draw.");
  return once(found, (value) => (value.figures.length ? figures(value.figures, live) : empty), FITTING);
}

/** The metric that the charts show, and a control to choose another. @param {LiveStudy} live */
export function shownMetric(live) {
  const { metrics } = live.study;
  const state = live.state("shown", () => ({ metric: metrics[0] }));
  if (!metrics.includes(state.metric)) state.metric = metrics[0];
  const control = metrics.length > 1 && row(labelled("Result shown", picker(state, "metric", metrics)));
  return { metric: state.metric, control };
}
