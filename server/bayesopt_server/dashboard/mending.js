// Changing a trial, with a reason for the history.
import { button, dialog, element, labelled, numberInput } from "./dom.js";
import { own, result } from "./values.js";

export function withReason(view, title, verb, call, request, fields = []) {
  const reason = element("input", { required: true, size: 30 });
  dialog(title, null, [fields, labelled("Reason", reason)], verb, () =>
    view.change(call, { ...request(), reason: reason.value }),
  );
}

export function mendingButtons(view, number, isExcluded, status) {
  async function correct() {
    const { metrics } = (await view.call("GetTrial", { trial: number })).trial;
    const boxes = view.metrics.map((metric) => [metric, numberInput({ value: own(metrics, metric) ?? "" })]);
    const request = () => ({ trial: number, result: result(boxes) });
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
