// What the model believes.
import { FITTING, modelChart, shownMetric } from "./charts.js";
import { card, form, labelled, once, picker, quiet, row, table } from "./controls.js";
import { settingFields, textsOf } from "./fields.js";
import { pointOf } from "./parsing.js";
import { choices, expected, interval, label, own, parameterNames, range } from "./values.js";
import { h } from "./view.js";

const SOUND_DIGITS = 12; // any more come from the model's arithmetic

/** @param {LiveStudy} live */
export function modelTab(live) {
  const { metric, control } = shownMetric(live);
  const content = once(live.answer("GetProgress", { metric }), ({ feasible, infeasible }) => {
    if (feasible.trials.length + infeasible.trials.length < 2)
      return card("Too few results", quiet(`The model needs at least two results for ${metric}.`));
    const exception = live.definition.constraints.length ? ", unless a rule makes them follow" : "";
    const lead = quiet(
      `The other parameters stay as in the best trial${exception}. The dots are results at any settings.`,
    );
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
  });
  return [control, content];
}

/** @param {LiveStudy} live @param {string} metric */
function map(live, metric) {
  const { value, error } = live.answer("GetImportances", { metric });
  if (!value && !error) return card("Map", quiet(FITTING));
  /** @param {string} name */
  const share = (name) => own(value?.shares ?? {}, name) ?? 0;
  const options = parameterNames(live.definition);
  const [x, y] = options.toSorted((a, b) => share(b) - share(a));
  const axes = live.state("map", () => ({ x, y }));
  return card(
    "Map",
    row(labelled("Across", picker(axes, "x", options)), labelled("Up", picker(axes, "y", options))),
    axes.x === axes.y ? quiet("Choose two different parameters.") : modelChart(live, "MAP", { metric, ...axes }),
  );
}

/** @param {LiveStudy} live @param {string} metric */
function whatIf(live, metric) {
  const start = live.answer("GetSlices", { metric }, "first");
  const content = once(start, ({ centre }) => whatIfForm(live, centre));
  return card("What if", content);
}

/** @param {LiveStudy} live @param {Point} centre The settings to start from. */
function whatIfForm(live, centre) {
  const { definition } = live;
  const state = live.state("what if", () => ({ texts: textsOf(definition, tidied(centre)), asked: "", params: {} }));
  for (const each of definition.parameters) state.texts[each.name] ??= firstValue(each);

  function predict() {
    state.params = pointOf(definition, (name) => state.texts[name]);
    state.asked = JSON.stringify(state.texts);
  }

  const isCurrent = state.asked === JSON.stringify(state.texts); // an answer never stands beside other inputs
  const found = isCurrent && live.answer("Predict", { points: [{ params: state.params }] });
  return [
    form("Predict", predict, settingFields(definition, state.texts)),
    found && once(found, ({ predictions }) => predictionView(predictions[0])),
  ];
}

/** @param {Point} point */
function tidied(point) {
  /** @param {Value} value */
  const tidy = (value) => (value.real ? { real: Number(value.real.toPrecision(SOUND_DIGITS)) } : value);
  return Object.fromEntries(Object.entries(point).map(([name, value]) => [name, tidy(value)]));
}

/** @param {Parameter} parameter */
function firstValue(parameter) {
  const span = parameter.float_range ?? parameter.int_range;
  return span ? String(span.low) : label(parameter, choices(parameter)?.[0]);
}

/** @param {Prediction} prediction */
function predictionView({ metrics, extrapolating, outside }) {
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
