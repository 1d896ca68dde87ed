// The list of studies, and comparing their progress.
import { call, pause } from "./api.js";
import * as charts from "./charts.js";
import { createStudy } from "./create.js";
import { card, element, fill, labelled, quiet, show, table } from "./dom.js";
import { digits, goal, plural, targets, time } from "./values.js";

export async function studiesPage(page, leaving) {
  const [list, chart, chosen, seen] = [element("div"), element("div"), new Map(), new Map()];
  const comparison = Object.assign(card("Best so far", chart), { hidden: true });
  let [size, latest, shown] = [25, 0, ""];
  const search = element("input", { type: "search", oninput: () => refresh() });
  const actions = element(
    "div.row",
    labelled("Search", search),
    element("button.primary", { onclick: createStudy }, "New study"),
  );
  fill(
    page,
    element(
      "div.stack",
      element("div.row.spread", element("h1", "Studies"), actions),
      comparison,
      element("section.card", list),
    ),
  );

  function progress(study) {
    const key = `${study.id} ${study.revision}`;
    if (seen.get(study.id)?.key !== key) seen.set(study.id, { key, found: call("GetProgress", { study: study.id }) });
    return seen.get(study.id).found;
  }

  function compare() {
    comparison.hidden = chosen.size === 0;
    const course = async (study) => ({
      ...(await progress(study)),
      name: study.name,
      metric: targets(study.definition)[0],
      end: study.trial_count,
    });
    if (chosen.size)
      show(chart, async () => charts.comparison(chart, await Promise.all([...chosen.values()].map(course))));
  }

  function cells(study) {
    const onchange = ({ target }) => {
      if (target.checked) chosen.set(study.id, study);
      else chosen.delete(study.id);
      compare();
    };
    const [best, { budget }] = [element("span", "…"), study.definition];
    show(best, async () =>
      (await progress(study)).records.values
        .slice(-1)
        .map((value) => [digits(value), " ", element("span.quiet", targets(study.definition)[0])]),
    );
    return [
      element("input", {
        type: "checkbox",
        checked: chosen.has(study.id),
        ariaLabel: `Compare ${study.name}`,
        onchange,
      }),
      [
        element("a", { href: `#/${study.id}` }, study.name),
        element(
          "span.quiet",
          study.tags.map((tag) => ` #${tag}`),
        ),
      ],
      study.owner,
      goal(study.definition),
      budget ? `${study.spent} of ${budget}` : plural(study.trial_count, "trial"),
      best,
      time(study.update_time),
    ];
  }

  function refresh() {
    const turn = ++latest;
    return show(list, async () => {
      const found = await call("ListStudies", { search: search.value, order_by: "-updated", page_size: size }).catch(
        (error) => {
          shown = "";
          throw error;
        },
      );
      if (turn !== latest || shown === (shown = JSON.stringify([found, search.value]))) return undefined;
      for (const study of found.studies) if (chosen.has(study.id)) chosen.set(study.id, study);
      compare();
      if (!found.studies.length)
        return quiet(search.value ? "No study has that in its name." : "No studies yet. Make one with New study.");
      const more = element("button", { onclick: () => refresh((size += 50)) }, "Show more");
      const titles = ["Compare", "Study", "Owner", "Goal", "Progress", "Best so far", "Last activity"];
      return [table(titles, found.studies.map(cells)), found.next_page_token && element("div.row", more)];
    });
  }

  for (await refresh(); await pause(5000), !leaving.aborted;) if (!document.hidden) await refresh();
}
