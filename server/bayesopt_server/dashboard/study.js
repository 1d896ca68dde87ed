// One study's page: its tabs, and keeping the open one up to date.
import { call, pause, write } from "./api.js";
import { element, fill, labelled, options } from "./dom.js";
import { historyTab } from "./history.js";
import { modelTab } from "./model.js";
import { overviewTab } from "./overview.js";
import { sharingTab } from "./sharing.js";
import { trialsTab } from "./trials.js";
import { goal, targets, word } from "./values.js";

// A tab is built once and then only refreshed, so whatever is being typed into it stays.
const TABS = { overview: overviewTab, model: modelTab, trials: trialsTab, history: historyTab, sharing: sharingTab };

export async function studyPage(page, id, firstTab, leaving) {
  const view = { call: (name, request) => call(name, { study: id, ...request }), refresh };
  view.change = async (name, request) => {
    await write(name, { study: id, ...request });
    await view.showChange();
  };
  // The change is stored, so a failure here must not look like a refusal and invite a second try. `follow` catches up.
  view.showChange = () => refresh().catch((error) => fill(status, `Saved, but not up to date: ${error.message}`));
  await load();
  if (leaving.aborted) return undefined;
  view.canEdit = view.study.role !== "ROLE_VIEWER";
  const names = Object.keys(TABS).filter((name) => name !== "sharing" || view.study.role === "ROLE_OWNER");
  const [facts, status, body, built] = [
    element("p.quiet"),
    element("p.problem", { role: "status" }),
    element("div"),
    new Map(),
  ];
  const links = names.map((name) => element("a", { href: `#/${id}/${name}` }, name[0].toUpperCase() + name.slice(1)));
  const metric = element("select", { onchange: () => refresh() }, options(view.metrics));
  Object.defineProperty(view, "metric", { get: () => metric.value });
  const picker = labelled("Result shown", metric);
  const heading = element("div", element("h1", view.study.name), facts, status);
  fill(page, element("div.row.spread", heading, picker), element("nav", links), body);
  document.title = `${view.study.name} · bayesopt`;
  let current;

  async function load() {
    view.study = (await view.call("GetStudy")).study;
    const definition = (view.definition = view.study.definition);
    view.metrics = view.study.metrics;
    view.targets = targets(definition).length ? targets(definition) : view.metrics; // it may have only limits
  }

  async function refresh(isLoaded = false) {
    if (!isLoaded) await load();
    const rules = [...view.definition.constraints, ...view.definition.outcome_constraints];
    const role = view.study.role === "ROLE_OWNER" ? "" : `, shared with you as ${word(view.study.role)}`;
    fill(
      facts,
      [goal(view.definition), ...rules, `owned by ${view.study.owner}${role}`, view.study.note]
        .filter(Boolean)
        .join(" · "),
    );
    await current.refresh();
  }

  function showTab(wanted) {
    const name = names.includes(wanted) ? wanted : "overview";
    if (!built.has(name)) built.set(name, TABS[name](view));
    current = built.get(name);
    links.forEach((link, i) => (link.ariaCurrent = names[i] === name ? "page" : null));
    picker.hidden = view.metrics.length < 2 || !["overview", "model"].includes(name);
    fill(body, current.content);
    refresh(true);
  }

  // A refresh is followed by a rest many times as long, so that a busy study's workers come first.
  async function follow() {
    while (!leaving.aborted) {
      let rest = 1000;
      try {
        const { events } = await call(
          "ListEvents",
          { study: id, after: view.study.revision, wait: 8, page_size: 1 },
          leaving,
        );
        const [start, hadFailed] = [performance.now(), status.hasChildNodes()];
        fill(status);
        if (!document.hidden) await (events.length || hadFailed ? refresh() : current.tick?.());
        rest += Math.min(20 * (performance.now() - start), 30000) * (events.length > 0 && current.isHeavy === true);
      } catch (error) {
        fill(status, `Not up to date: ${error.message}`);
        rest = 3000;
      }
      await pause(rest);
    }
  }

  addEventListener("redraw", () => refresh(true), { signal: leaving });
  showTab(firstTab);
  follow();
  return showTab;
}
