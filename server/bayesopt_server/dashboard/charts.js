// Every chart, drawn by Plotly. Colours are Okabe and Ito's, which are safe for colour-blind readers.
import { element } from "./dom.js";
import { plotly } from "./plotly.js";
import { choices, exact } from "./values.js";

const COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"];
const [BLUE, ORANGE] = COLOURS;
const GREY = "#8b95a3";
const darkness = matchMedia("(prefers-color-scheme: dark)");

// Plotly reads a little HTML in its labels.
const literal = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("%{", "%&#123;");
const label = (text) => literal(text.length > 28 ? `${text.slice(0, 27)}…` : text);
const dots = (x, y, name, marker, more) => ({
  x,
  y,
  name,
  mode: "markers",
  marker: { size: 6, color: GREY, ...marker },
  ...more,
});
const line = (x, y, name, style, more) => ({
  x,
  y,
  name,
  mode: "lines",
  line: { color: BLUE, width: 2, ...style },
  ...more,
});

function axis(title, more) {
  const gridcolor = darkness.matches ? "#333a45" : "#e8ebf0";
  return {
    title: { text: label(title), standoff: 8 },
    gridcolor,
    zeroline: false,
    automargin: true,
    exponentformat: "e",
    minexponent: 6,
    separatethousands: true,
    ...more,
  };
}

// Draws into the place's own chart, so that an update keeps the reader's zoom.
async function draw(place, description, traces, layout) {
  const library = await plotly();
  if (!place.firstChild?.classList?.contains("chart")) place.replaceChildren(element("div.chart", { role: "img" }));
  place.firstChild.ariaLabel = description;
  const font = { family: "system-ui, sans-serif", color: darkness.matches ? "#c9d0da" : "#3a424e" };
  const legend = { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" };
  const clear = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };
  const common = {
    ...clear,
    font,
    legend,
    colorway: COLOURS,
    margin: { t: 12, r: 12, b: 44, l: 56 },
    uirevision: description,
  };
  await library.react(place.firstChild, traces, { ...common, ...layout }, { displayModeBar: false, responsive: true });
}

// A range that leaves out wild values, so that one typo cannot flatten a chart. Those are drawn at its edge.
function sensible(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const cut = sorted.length < 6 ? 0 : Math.ceil(sorted.length * 0.05);
  const [low, high] = [sorted[cut], sorted.at(-1 - cut)];
  const kept = sorted.filter(
    (value) => low === high || (value >= low - 3 * (high - low) && value <= high + 3 * (high - low)),
  );
  const margin = 0.08 * (kept.at(-1) - kept[0]) || 0.1 * Math.abs(kept[0]) || 1;
  const clamp = (value) => Math.min(Math.max(value, kept[0] - margin / 2), kept.at(-1) + margin / 2);
  return { range: [kept[0] - margin, kept.at(-1) + margin], clamp };
}

function results(x, y, name, { clamp }, marker = {}) {
  const symbol = y.map((value) =>
    clamp(value) < value ? "triangle-up" : clamp(value) > value ? "triangle-down" : (marker.symbol ?? "circle"),
  );
  const size = y.map((value) => (clamp(value) === value ? 6 : 11));
  return dots(
    x,
    y.map(clamp),
    name,
    { ...marker, symbol, size },
    { customdata: y, hovertemplate: "%{x}: %{customdata:.5~g}<extra></extra>" },
  );
}

function steps({ trials, values }, end, name, color, clamp = (value) => value) {
  return line([...trials, end].map(Number), [...values, values.at(-1)].map(clamp), name, { shape: "hv", color });
}

export function progress(place, metric, { feasible, infeasible, records }, end) {
  const scale = sensible([...feasible.values, ...infeasible.values, ...records.values.slice(-1)]);
  const traces = [results(feasible.trials.map(Number), feasible.values, "result", scale, { opacity: 0.7 })];
  if (infeasible.trials.length)
    traces.push(results(infeasible.trials.map(Number), infeasible.values, "not feasible", scale, { symbol: "x" }));
  if (records.trials.length) traces.push(steps(records, end, "best so far", ORANGE, scale.clamp));
  return draw(place, `${metric} by trial`, traces, {
    xaxis: axis("trial"),
    yaxis: axis(metric, { range: scale.range }),
  });
}

export function comparison(place, studies) {
  const metrics = [...new Set(studies.map(({ metric }) => metric))].join(" or ");
  const traces = studies.map(({ name, records, end }) => steps(records, end, literal(name)));
  return draw(place, "Best so far in each study", traces, {
    xaxis: axis("trial"),
    yaxis: axis(`best ${metrics}`),
    showlegend: true,
  });
}

function along(parameter, values) {
  const places = (list) => list.map((value) => (choices(parameter) ? literal(exact(value)) : Number(exact(value))));
  const isLog = (parameter.float_range ?? parameter.int_range)?.log;
  const kind = choices(parameter)
    ? { type: "category", categoryarray: places(values) }
    : isLog
      ? { type: "log", dtick: "D2", tickformat: ".1~g" }
      : {};
  const decades = isLog ? Math.log10(places(values).at(-1) / places(values)[0]) : 0;
  return { places, axis: axis(parameter.name, { ...kind, ...(decades > 1.5 && { dtick: Math.ceil(decades / 5) }) }) };
}

export function slice(place, metric, parameter, found, all) {
  const { places, axis: xaxis } = along(parameter, found.values);
  const [x, scale] = [places(found.values), sensible(all.flatMap((each) => each.observed))];
  const traces = [results(places(found.observed_values), found.observed, "observed", scale, { opacity: 0.45 })];
  const beneath = { x, y: found.improvement, yaxis: "y2", hoverinfo: "skip" };
  if (choices(parameter)) {
    const [array, arrayminus] = [found.high, found.low].map((ends) =>
      ends.map((end, i) => Math.abs(end - found.median[i])),
    );
    traces.push(
      dots(
        x,
        found.median,
        "model",
        { color: BLUE, size: 9 },
        { error_y: { array, arrayminus, color: BLUE, width: 0, thickness: 3 } },
      ),
    );
    traces.push({ ...beneath, type: "bar", marker: { color: ORANGE } });
  } else {
    traces.push(
      line(x, found.low, "low", { width: 0 }),
      line(x, found.high, "high", { width: 0 }, { fill: "tonexty", fillcolor: "rgba(0,114,178,0.22)" }),
    );
    traces.push(
      line(x, found.median, "model"),
      line(x, [], "", { color: ORANGE, width: 1 }, { ...beneath, fill: "tozeroy" }),
    );
  }
  const hasGain = found.improvement.length > 0;
  const medians = all.flatMap((each) => each.median).map(scale.clamp);
  const range = [Math.min(scale.range[0], ...medians), Math.max(scale.range[1], ...medians)];
  const yaxis2 = axis("gain", {
    domain: [0, 0.17],
    range: [0, 1.05],
    showticklabels: false,
    showgrid: false,
    visible: hasGain,
  });
  const yaxis = axis(metric, { domain: [hasGain ? 0.22 : 0, 1], range });
  return draw(place, `${metric} along ${parameter.name}`, traces, {
    xaxis: { ...xaxis, anchor: "y2" },
    yaxis,
    yaxis2,
    showlegend: false,
  });
}

export function map(place, title, [across, up], found, values, colorscale) {
  const [x, y] = [along(across, found.x), along(up, found.y)];
  const z = found.y.map((_, row) =>
    values.slice(row * found.x.length, (row + 1) * found.x.length).map((value) => (value === "NaN" ? null : value)),
  );
  const colorbar = { title: { text: label(title), side: "right" }, thickness: 12, outlinewidth: 0 };
  const trace = {
    type: "heatmap",
    x: x.places(found.x),
    y: y.places(found.y),
    z,
    colorscale,
    colorbar,
    hoverongaps: false,
    name: "",
  };
  return draw(place, `${title} over ${across.name} and ${up.name}`, [trace], {
    xaxis: { ...x.axis, showgrid: false },
    yaxis: { ...y.axis, showgrid: false },
  });
}

export function importances(place, estimates) {
  const top = Object.entries(estimates)
    .toSorted((a, b) => a[1].value - b[1].value)
    .slice(-12);
  const trace = {
    type: "bar",
    orientation: "h",
    x: top.map(([, { value }]) => value),
    error_x: {
      symmetric: false,
      array: top.map(([, { value, high }]) => high - value),
      arrayminus: top.map(([, { value, low }]) => value - low),
      color: "grey",
    },
    y: top.map(([name]) => literal(name)),
    name: "",
  };
  const layout = {
    xaxis: axis("share of the variation", { tickformat: ".0%" }),
    yaxis: axis("", { type: "category", ticksuffix: " " }),
    bargap: 0.45,
  };
  return draw(place, "Importance of each parameter", [trace], layout);
}

export function check(place, metric, checks) {
  const sound = checks.filter(({ suspect }) => !suspect);
  const { range, clamp } = sensible(sound.map(({ measured }) => measured));
  const points = (list, name, marker) => {
    const text = list.map(({ trial, measured }) => `trial ${trial}: measured ${measured}`);
    return dots(
      list.map(({ measured }) => clamp(measured)),
      list.map(({ predicted }) => clamp(predicted.value)),
      name,
      marker,
      { text, hoverinfo: "text" },
    );
  };
  const traces = [
    line(range, range, "perfect", { color: GREY, dash: "dot", width: 1 }),
    points(sound, "result", { color: BLUE, opacity: 0.7 }),
  ];
  traces.push(
    points(
      checks.filter(({ suspect }) => suspect),
      "possible typo",
      { color: ORANGE, symbol: "x", size: 11 },
    ),
  );
  return draw(place, "Predicted against measured", traces, {
    xaxis: axis(`measured ${metric}`, { range }),
    yaxis: axis("predicted from the others", { range }),
  });
}

export function front(place, [first, second], best, others) {
  const points = (trials, name, marker) => {
    const [x, y] = [first, second].map((metric) => trials.map(({ metrics }) => metrics[metric]));
    return dots(x, y, name, marker, { text: trials.map(({ number }) => `trial ${number}`) });
  };
  const traces = [
    points(others, "other results", { opacity: 0.5 }),
    points(best, "Pareto front", { color: ORANGE, size: 9, symbol: "diamond" }),
  ];
  return draw(place, `Pareto front of ${first} and ${second}`, traces, { xaxis: axis(first), yaxis: axis(second) });
}

export function curves(place, metric, reports) {
  const traces = [...Map.groupBy(reports, ({ trial }) => trial)].map(([trial, own]) =>
    line(
      own.map(({ step }) => step),
      own.map(({ value }) => value),
      `trial ${trial}`,
      { color: undefined },
      { mode: "lines+markers", marker: { size: 4 } },
    ),
  );
  return draw(place, "Learning curves", traces, { xaxis: axis("step"), yaxis: axis(metric), showlegend: true });
}

darkness.addEventListener("change", () => dispatchEvent(new Event("redraw")));
