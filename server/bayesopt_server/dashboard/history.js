// Every change: who, when, old, new and why.
import { card, element, show, table } from "./dom.js";
import { digits, time } from "./values.js";

export function historyTab(view) {
  const list = element("div");
  let count = 100;

  function described(value) {
    if (typeof value === "number") return digits(value, 6);
    if (value === undefined || value === null || value === "") return "none";
    if (typeof value !== "object") return String(value);
    return (
      Array.isArray(value)
        ? value.map(described)
        : Object.entries(value).map(([name, each]) => `${name} ${described(each)}`)
    ).join(", ");
  }

  function change(event) {
    const [before, after] = [event.old_json, event.new_json]
      .map((json) => JSON.parse(json))
      .map((side) => side.definition ?? side);
    const fields = Object.keys({ ...before, ...after }).filter(
      (name) => name !== "state" && described(before[name] ?? {}) !== described(after[name] ?? {}),
    );
    const told = (name) =>
      [before[name], after[name] ?? null]
        .filter((side) => described(side ?? {}) || side === null)
        .map(described)
        .join(" → ");
    const lines = fields.map((name) =>
      name === "parameters" ? "parameters changed" : `${name === "metrics" ? "" : `${name}: `}${told(name)}`,
    );
    return event.kind === "created" ? "" : lines.join("; ");
  }

  const refresh = () =>
    show(list, async () => {
      const [after, events] = [Math.max(view.study.revision - count, 0), []];
      for (let page = { next_page_token: "" }; !events.length || page.next_page_token; events.push(...page.events)) {
        page = await view.call("ListEvents", { after, page_token: page.next_page_token });
      }
      const rows = events
        .toReversed()
        .map((event) => [time(event.time), event.who, event.kind, event.trial, change(event), event.reason]);
      const earlier = element("button", { onclick: () => refresh((count += 200)) }, "Show earlier");
      return [table(["When", "Who", "What", "Trial", "Change", "Why"], rows), after > 0 && element("div.row", earlier)];
    });

  return { content: card("History", list), refresh };
}
