// The list of studies, and some of them side by side.
import { figures } from "./charts.js";
import { button, card, labelled, once, quiet, table, textBox } from "./controls.js";
import { answer } from "./data.js";
import { measurement, objectives, own, plural, setting, time } from "./values.js";
import { h, redraw } from "./view.js";

const PAGE = 25;
const RENEWAL_MS = 5_000;
const listing = { search: "", page_size: PAGE };
/** @type {Map<string, Study>} */
const compared = new Map();
let renewals = 0;

function renew() {
  if (document.hidden) return;
  renewals++;
  redraw();
}
setInterval(renew, RENEWAL_MS);
addEventListener("hashchange", renew);

export function studiesPage() {
  const found = answer("ListStudies", { ...listing, order_by: "-updated" }, renewals);
  const actions = h(
    "div.row",
    labelled("Search", textBox(listing, "search", { type: "search" })),
    h("a.button", { href: "#/sheet" }, "Start from a sheet"),
    h("a.button.primary", { href: "#/new" }, "New study"),
  );
  const list = h("section.card", once(found, studyTable));
  return h("div.stack", h("div.row.spread", h("h1", "Studies"), actions), list, compared.size > 0 && comparison());
}

/** @param {{ studies: Study[], next_page_token: string }} page */
function studyTable({ studies, next_page_token }) {
  if (!studies.length) return quiet(listing.search ? "No study has that in its name." : "No studies yet.");
  const titles = ["Study", "Owner", "Progress", "Best so far", "Last activity", "Compare"];
  const more =
    next_page_token &&
    h(
      "div.row",
      button("Show more", () => (listing.page_size += 2 * PAGE)),
    );
  return [
    table(
      "Studies",
      titles,
      studies.map((study) => ({ key: study.id, cells: cells(study) })),
    ),
    more,
  ];
}

/** On its first objective. @param {Study} study @returns {{ metric?: string, trial?: Trial }} */
function best(study) {
  const [metric] = objectives(study.definition);
  return metric ? { metric, ...answer("GetBest", { study: study.id, metric }, study.revision).value } : {};
}

/** @param {Study} study */
function bestValue(study) {
  const { metric = "", trial } = best(study);
  return trial && [h("strong", measurement(trial.metrics[metric])), " ", h("span.quiet", metric)];
}

/** @param {Study} study */
function cells(study) {
  const { budget } = study.definition;
  if (compared.has(study.id)) compared.set(study.id, study);
  const onchange = () => compared.delete(study.id) || compared.set(study.id, study);
  return [
    [
      h("a", { href: `#/${study.id}` }, study.name),
      h(
        "span.quiet",
        study.tags.map((tag) => ` #${tag}`),
      ),
    ],
    study.owner,
    budget ? `${study.spent} of ${budget}` : plural(study.trial_count, "trial"),
    bestValue(study),
    time(study.update_time),
    h("input", { type: "checkbox", checked: compared.has(study.id), "aria-label": `Compare ${study.name}`, onchange }),
  ];
}

function comparison() {
  const studies = [...compared.values()];
  const drawn = answer(
    "DrawComparison",
    { studies: [...compared.keys()] },
    String(studies.map(({ revision }) => revision)),
  );
  const names = new Set(studies.flatMap(({ definition }) => definition.parameters.map(({ name }) => name)));
  const rows = [
    ["Best", ...studies.map(bestValue)],
    ["In trial", ...studies.map((study) => `${best(study).trial?.number ?? "none"} of ${study.trial_count}`)],
    ...[...names].map((name) => [name, ...studies.map((study) => setting(own(best(study).trial?.params ?? {}, name)))]),
  ];
  return card(
    "Side by side",
    once(drawn, (value) => figures(value.figures)),
    table(
      "The best trials",
      ["Study", ...studies.map(({ name }) => name)],
      rows.map((row) => ({ cells: row })),
    ),
    h(
      "div.row",
      button("Clear", () => compared.clear()),
    ),
  );
}
