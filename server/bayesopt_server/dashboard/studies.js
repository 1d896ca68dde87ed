// The list of studies, and some of them side by side.
import { figures } from "./charts.js";
import { button, card, labelled, once, quiet, row, table, textBox } from "./controls.js";
import { answer } from "./data.js";
import { labelAt, measured, objectives, parameterNames, plural, time } from "./values.js";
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
  const actions = row(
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
  const rows = studies.map((study) => ({ key: study.id, cells: cells(study) }));
  const more = button("Show more", () => (listing.page_size += 2 * PAGE));
  return [table("Studies", titles, rows), next_page_token && row(more)];
}

/** On its first objective. @param {Study} study @returns {{ metric?: string, trial?: Trial }} */
function best(study) {
  const [metric] = objectives(study.definition);
  return metric ? { metric, ...answer("GetBest", { study: study.id, metric }, study.revision).value } : {};
}

/** @param {Study} study */
function bestValue(study) {
  const { metric = "", trial } = best(study);
  return trial && [h("strong", measured(trial, metric)), " ", h("span.quiet", metric)];
}

/** @param {Study} study */
function cells(study) {
  const { budget } = study.definition;
  if (compared.has(study.id)) compared.set(study.id, study);

  function onchange() {
    if (compared.has(study.id)) compared.delete(study.id);
    else compared.set(study.id, study);
  }

  const tags = study.tags.map((tag) => ` #${tag}`);
  return [
    [h("a", { href: `#/${study.id}` }, study.name), h("span.quiet", tags)],
    study.owner,
    budget ? `${study.spent} of ${budget}` : plural(study.trial_count, "trial"),
    bestValue(study),
    time(study.update_time),
    h("input", { type: "checkbox", checked: compared.has(study.id), "aria-label": `Compare ${study.name}`, onchange }),
  ];
}

/** @param {Study} study @param {string} name */
function bestSetting(study, name) {
  const parameter = study.definition.parameters.find((each) => each.name === name);
  return parameter && labelAt(parameter, best(study).trial?.params ?? {});
}

function comparison() {
  const studies = [...compared.values()];
  const revisions = studies.map(({ revision }) => revision).join();
  const drawn = answer("DrawComparison", { studies: [...compared.keys()] }, revisions);
  const names = new Set(studies.flatMap(({ definition }) => parameterNames(definition)));
  const titles = ["Study", ...studies.map(({ name }) => name)];
  const rows = [
    { cells: ["Best", ...studies.map(bestValue)] },
    {
      cells: ["In trial", ...studies.map((study) => `${best(study).trial?.number ?? "none"} of ${study.trial_count}`)],
    },
    ...[...names].map((name) => ({ cells: [name, ...studies.map((study) => bestSetting(study, name))] })),
  ];
  return card(
    "Side by side",
    once(drawn, (value) => figures(value.figures)),
    table("The best trials", titles, rows),
    row(button("Clear", () => compared.clear())),
  );
}
