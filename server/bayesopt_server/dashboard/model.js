// What the model believes.
import * as charts from "./charts.js";
import { card, element, fill, form, labelled, options, quiet, show, table } from "./dom.js";
import { digits, interval, pointFields, rounded } from "./values.js";

export function modelTab(view) {
  const [caption, slices, mean, doubt, shares, checks, whatIf] = [
    "p.quiet",
    "div.slices",
    "div",
    "div",
    "div",
    "div",
    "div",
  ].map((spec) => element(spec));
  const [across, up] = [0, 1].map(() => element("select", { onchange: drawMap }));
  const parameter = (name) => view.definition.parameters.find((each) => each.name === name);
  const maps = card(
    "Map",
    element("div.row", labelled("Across", across), labelled("Up", up)),
    element("div.columns", mean, doubt),
  );
  const fit = element(
    "div.columns",
    card("What matters", quiet("Each line is a 95% interval."), shares),
    card("How well it predicts", checks),
  );
  const whole = element(
    "div.stack",
    card("One parameter at a time", caption, slices),
    fit,
    maps,
    card("What if", whatIf),
  );
  const waiting = element("section.card", quiet("Fitting the model…"));
  whole.hidden = true;
  let formFor;

  async function drawSlices(found, order) {
    const shown = order
      .map((name) => found.slices.find((each) => each.parameter === name))
      .filter(Boolean)
      .slice(0, 12);
    const centre = view.definition.parameters.filter(({ name }) => Object.hasOwn(found.centre, name)).slice(0, 12);
    const through = centre.map(({ name }) => `${name} ${rounded(found.centre[name])}`).join(", ");
    fill(
      caption,
      `Through ${through}. Blue is the model with its 95% band, grey every result, orange the expected improvement.`,
    );
    if (slices.children.length !== shown.length)
      fill(
        slices,
        shown.map(() => element("div")),
      );
    for (const [i, each] of shown.entries())
      await charts.slice(slices.children[i], view.metric, parameter(each.parameter), each, shown);
  }

  function drawMap() {
    return show(mean, async () => {
      doubt.hidden = across.value === up.value;
      if (doubt.hidden) return quiet("Choose two different parameters.");
      const [found, pair] = [
        await view.call("GetMap", { metric: view.metric, x: across.value, y: up.value }),
        [across.value, up.value].map(parameter),
      ];
      await charts.map(mean, `expected ${view.metric}`, pair, found, found.median, "Viridis");
      return charts.map(doubt, "uncertainty (±)", pair, found, found.doubt, "Cividis");
    });
  }

  function whatIfForm(centre) {
    const [fields, read] = pointFields(view.definition, centre);
    return form(fields, "Predict", async (answer) => {
      const { predictions } = await view.call("Predict", { points: [{ params: read() }] });
      const [{ metrics, extrapolating, outside }] = predictions;
      const rows = Object.entries(metrics).map(([name, each]) => [
        name,
        digits(each.mean),
        interval(each.true_quantiles),
        interval(each.measured_quantiles),
      ]);
      const why = outside ? "These settings break the ranges or the rules." : "The data do not reach these settings.";
      const caution = extrapolating && element("p.problem", why);
      fill(answer, table(["Result", "Expected", "95% for the true value", "95% for a new measurement"], rows), caution);
    });
  }

  const refresh = () =>
    show(waiting, async () => {
      const { metric } = view;
      const { feasible, infeasible } = await view.call("GetProgress", { metric });
      whole.hidden = feasible.trials.length + infeasible.trials.length < 2;
      waiting.hidden = false;
      if (whole.hidden) return quiet(`The model needs at least two results for ${metric}. Add them under Trials.`);
      const importances = view.call("GetImportances", { metric }); // refused while there are too few results
      const [found, ranked] = await Promise.all([view.call("GetSlices", { metric }), importances.catch(() => null)]);
      const share = (name) => ranked?.shares[name] ?? 0;
      const order = view.definition.parameters.map(({ name }) => name).toSorted((a, b) => share(b) - share(a));
      if (formFor !== (formFor = JSON.stringify(view.definition.parameters))) {
        fill(whatIf, whatIfForm(found.centre));
        [across, up].forEach((select, i) => (fill(select, options(order)).selectedIndex = i));
      }
      maps.hidden = order.length < 2;
      await drawSlices(found, order);
      waiting.hidden = true;
      const checked = async () => charts.check(checks, metric, (await view.call("CheckModel", { metric })).checks);
      await Promise.all([
        show(shares, async () => charts.importances(shares, (await importances).estimates)),
        show(checks, checked),
        maps.hidden || drawMap(),
      ]);
      return undefined;
    });

  return { content: element("div.stack", waiting, whole), refresh, isHeavy: true };
}
