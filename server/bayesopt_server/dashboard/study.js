// One study's page: its heading and its tabs.
import { download } from "./api.js";
import { benchTab } from "./bench.js";
import { act, inPageTerms, quiet } from "./controls.js";
import { withFreshness } from "./data.js";
import { historyTab } from "./history.js";
import { modelTab } from "./model.js";
import { overviewTab } from "./overview.js";
import { settingsTab } from "./settings.js";
import { sharingTab } from "./sharing.js";
import { trialsTab } from "./trials.js";
import { word } from "./values.js";
import { h } from "./view.js";

/** @param {LiveStudy} live @param {string} wanted */
export function studyPage(live, wanted) {
  const { study } = live;
  const tabs = [
    { name: "overview", title: "Overview", view: overviewTab },
    { name: "bench", title: "Bench", view: benchTab },
    { name: "trials", title: "Trials", view: trialsTab },
    { name: "model", title: "Model", view: modelTab },
    { name: "history", title: "History", view: historyTab },
    ...(live.canEdit ? [{ name: "settings", title: "Settings", view: settingsTab }] : []),
    ...(study.role === "ROLE_OWNER" ? [{ name: "sharing", title: "Sharing", view: sharingTab }] : []),
  ];
  const open = tabs.find(({ name }) => name === wanted) ?? tabs[0];
  const { content, isBehind } = withFreshness(() => open.view(live));
  const links = tabs.map((tab) =>
    h("a", { href: `#/${study.id}/${tab.name}`, "aria-current": tab === open ? "page" : undefined }, tab.title),
  );
  const role = study.role === "ROLE_OWNER" ? "" : `, shared with you as ${word(study.role)}`;
  const facts = [study.goal, `owned by ${study.owner}${role}`, study.note].filter(Boolean).join(" · ");
  const freshness = live.trouble
    ? h("p.problem.freshness", `Not up to date. ${inPageTerms(live.trouble.message)}`)
    : h("p.quiet.freshness", isBehind && "Catching up with newer changes…");
  return [
    h(
      "div.row.spread",
      h("div", h("h1", study.name), quiet(facts)),
      h(
        "div.row.unprinted",
        act("Download report", () => downloadReport(live)),
      ),
    ),
    h("nav", { "aria-label": "Parts of the study" }, links),
    freshness,
    h("div.stack", { key: open.name }, content),
  ];
}

/** @param {LiveStudy} live */
async function downloadReport(live) {
  const { content } = await live.call("ExportReport");
  download(`${live.study.name}.html`, content);
}
