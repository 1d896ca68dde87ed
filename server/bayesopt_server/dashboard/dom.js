// Building the page. Strings only ever become text nodes, so users' text stays text.

export function element(spec, ...contents) {
  const [tag, ...classes] = spec.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  const properties = contents[0]?.constructor === Object ? contents.shift() : {};
  return fill(Object.assign(made, properties), contents);
}

export function fill(parent, ...contents) {
  parent.replaceChildren(...contents.flat(Infinity).filter((each) => each !== false && each != null));
  return parent;
}

export const card = (title, ...contents) => element("section.card", element("h2", title), contents);
export const quiet = (text) => element("p.quiet", text);
export const problem = (error) => element("p.problem", { role: "alert" }, error.message);
export const labelled = (text, control) => element("label", element("span", text), control);
export const numberInput = (properties) =>
  element("input", { inputMode: "decimal", autocomplete: "off", ...properties });
export const options = (texts, values = texts) => texts.map((text, i) => new Option(text, values[i]));
export const pairs = (entries) =>
  element(
    "dl",
    entries.map(([name, value]) => [element("dt", name), element("dd", value)]),
  );
export const row = (cells) =>
  element(
    "tr",
    cells.map((cell) => (cell?.tagName === "TD" ? cell : element("td", cell))),
  );

export function table(titles, body) {
  const head = element(
    "thead",
    element(
      "tr",
      titles.map((title) => element("th", title)),
    ),
  );
  return element("div.scroll", element("table", head, Array.isArray(body) ? element("tbody", body.map(row)) : body));
}

// Shows what `build` gives, or why it could not.
export async function show(place, build) {
  if (!place.hasChildNodes()) fill(place, quiet("Loading…"));
  try {
    const contents = await build();
    if (contents !== undefined) fill(place, contents);
  } catch (error) {
    fill(place, problem(error));
  }
}

// Runs an action with its button disabled, and puts any refusal into `status`.
export async function attempt(control, status, action) {
  control.disabled = true;
  fill(status);
  try {
    await action();
  } catch (error) {
    fill(status, problem(error));
  }
  control.disabled = false;
}

export function button(text, status, action) {
  const made = element("button", { type: "button", onclick: () => attempt(made, status, action) }, text);
  return made;
}

export function form(fields, verb, action, ...others) {
  const status = element("div");
  const submit = element("button.primary", verb);
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(submit, status, () => action(status));
  };
  return element("form", { onsubmit }, element("div.row", fields, submit, others), status);
}

export function dialog(title, above, fields, verb, action, spec = "dialog") {
  const close = element("button", { type: "button", onclick: () => box.close() }, "Close");
  const act = () => action().then(() => box.close());
  const box = element(
    spec,
    { ariaLabel: title, onclose: () => box.remove() },
    element("h2", title),
    above,
    form(fields, verb, act, close),
  );
  document.body.append(box);
  box.showModal();
}
