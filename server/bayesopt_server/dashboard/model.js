// What the model believes.
import { modelChart, shownMetric } from "./charts.js";
import { card, form, labelled, once, picker, quiet, table } from "./controls.js";
import { settingFields, textsOf } from "./fields.js";
import { choices, expected, interval, pointOf, range, setting } from "./values.js";
import { h } from "./view.js";

/** @typedef {import("./live.js").LiveStudy} LiveStudy */

/** @param {LiveStudy} live */
export function modelTab(live) {
  const { metric, control } = shownMetric(live);
  const describe = (/** @type {any} */ { feasible, infeasible }) => {
    if (feasible.trials.length + infeasible.trials.length < 2)
      return card("Too few results", quiet(`The model needs at least two results for ${metric}.`));
    const lead = quiet("The other parameters stay as in the best trial. The dots are results at any settings.");
    return [
      h(
        "div.columns",
        card("What matters", modelChart(live, "IMPORTANCES", { metric })),
        card("How well it predicts", modelChart(live, "CHECK", { metric })),
      ),
      card("One parameter at a time", lead, modelChart(live, "SLICES", { metric })),
      live.definition.parameters.length > 1 && map(live, metric),
      whatIf(live, metric),
    ];
  };
  return [control, once(live.answer("GetProgress", { metric }), describe)];
}

/** @param {LiveStudy} live @param {string} metric */
function map(live, metric) {
  const { value, error } = live.answer("GetImportances", { metric });
  if (!value && !error) return card("Map", quiet("Fitting the model…"));
  const share = (/** @type {string} */ name) => value?.shares[name] ?? 0;
  const names = live.definition.parameters.map(({ name }) => name).sort((a, b) => share(b) - share(a));
  const axes = live.state("map", () => ({ x: names[0], y: names[1] }));
  const options = live.definition.parameters.map(({ name }) => [name]);
  return card(
    "Map",
    h("div.row", labelled("Across", picker(axes, "x", options)), labelled("Up", picker(axes, "y", options))),
    axes.x === axes.y ? quiet("Choose two different parameters.") : modelChart(live, "MAP", { metric, ...axes }),
  );
}

/** @param {LiveStudy} live @param {string} metric */
function whatIf(live, metric) {
  const { definition } = live;
  return card(
    "What if",
    once(live.answer("GetSlices", { metric }, "first"), ({ centre }) => {
      const state = live.state("what if", () => ({ texts: textsOf(tidied(centre)), asked: "", params: {} }));
      for (const each of definition.parameters) state.texts[each.name] ??= firstValue(each);
      const predict = () => {
        state.params = pointOf(definition, (name) => state.texts[name]);
        state.asked = JSON.stringify(state.texts);
      };
      const isCurrent = state.asked === JSON.stringify(state.texts); // an answer never stands beside other inputs
      const found = isCurrent && live.answer("Predict", { points: [{ params: state.params }] });
      return [form("Predict", predict, settingFields(definition, state.texts)), found && once(found, prediction)];
    }),
  );
}

/** Without the last digits, which come from the model's arithmetic. @param {Point} point */
function tidied(point) {
  const tidy = (/** @type {Value} */ value) => (value.real ? { real: Number(value.real.toPrecision(12)) } : value);
  return Object.fromEntries(Object.entries(point).map(([name, value]) => [name, tidy(value)]));
}

/** @param {Parameter} parameter */
const firstValue = (parameter) =>
  String((parameter.float_range ?? parameter.int_range)?.low ?? setting(choices(parameter)?.[0]));

/** @param {{ predictions: { metrics: Record<string, Belief>, extrapolating: boolean, outside: boolean }[] }} reply */
function prediction({ predictions: [{ metrics, extrapolating, outside }] }) {
  const rows = Object.keys(metrics)
    .sort()
    .map((name) => {
      const { true_quantiles, measured_quantiles } = metrics[name];
      return {
        cells: [name, expected(metrics[name]), range(interval(true_quantiles)), range(interval(measured_quantiles))],
      };
    });
  const why = outside ? "These settings break the ranges or the rules." : "The data do not reach these settings.";
  return [
    table("Prediction", ["Result", "Expected", "95% for the true value", "95% for a new measurement"], rows),
    extrapolating && h("p.problem", why),
  ];
}
