// Changing a trial, with a reason for the history.
import { button, dialog, element, labelled, numberInput } from "./dom.js";
import { own, reading, result } from "./values.js";

export function withReason(view, title, verb, call, request, fields = []) {
  const reason = element("input", { required: true, size: 30 });
  dialog(title, null, [fields, labelled("Reason", reason)], verb, async () =>
    view.change(call, { ...(await request()), reason: reason.value }),
  );
}

export function mendingButtons(view, number, isExcluded, status) {
  const storedMetrics = async () => (await view.call("GetTrial", { trial: number })).trial.metrics;

  async function correct() {
    const metrics = await storedMetrics();
    const boxes = view.metrics.map((metric) => [metric, numberInput({ value: own(metrics, metric) ?? "" })]);

    // Only what was changed here is sent, so that a colleague's correction of another metric stays.
    async function request() {
      const changed = boxes.filter(([metric, box]) => reading(metric, box) !== own(metrics, metric));
      if (!changed.length) throw new Error("No value was changed.");
      // A trial that has no result yet, such as a failed one, needs a whole one.
      const hasResult = Object.keys(await storedMetrics()).length > 0;
      return { trial: number, result: result(hasResult ? changed : boxes) };
    }

    withReason(
      view,
      `Correct trial ${number}`,
      "Correct",
      "Correct",
      request,
      boxes.map(([metric, box]) => labelled(metric, box)),
    );
  }
  const exclude = () => withReason(view, `Set trial ${number} aside`, "Exclude", "Exclude", () => ({ trial: number }));
  const include = () => view.change("Include", { trial: number });
  return [
    button("Correct", status, correct),
    isExcluded ? button("Include", status, include) : button("Exclude", status, exclude),
  ];
}
