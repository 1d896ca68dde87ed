// The page is a function of its state. `h` describes elements, and `redraw` brings the real ones in line, so that
// the focus and a half-typed word stay. Strings only ever become text nodes, so users' text stays text.

/** @type {WeakMap<Node, Part>} */
const drawn = new WeakMap();
const LIVE = ["value", "checked"]; // the user changes these, so they are compared with the element itself
let draw = () => {};
let isDue = false;

/**
 * `spec` is a tag with any classes, as in "p.quiet". The properties may be left out. `key` tells siblings apart,
 * `mounted` gets a new element, and a name with a hyphen is an attribute.
 * @param {string} spec
 * @param {Record<string, any> | Content} [first]
 * @param {...Content} rest
 * @returns {Part}
 */
export function h(spec, first, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const props = { className: classes.join(" ") };
  if (isProps(first)) return { tag, props: { ...props, ...first }, children: flattened(rest) };
  return { tag, props, children: flattened([first, rest]) };
}

/** @param {any} given @returns {given is Record<string, any>} */
function isProps(given) {
  return given?.constructor === Object && !("children" in given);
}

/**
 * What is left out keeps its place as empty text, so that its siblings keep theirs.
 * @param {Content} content
 * @returns {(Part | string)[]}
 */
function flattened(content) {
  if (Array.isArray(content)) return content.flatMap(flattened);
  if (content === null || content === undefined || typeof content === "boolean") return [""];
  return [typeof content === "number" ? String(content) : content];
}

/** @param {Element} root @param {() => Content} describe */
export function mount(root, describe) {
  draw = () => patchChildren(root, flattened(describe()));
  draw();
}

/** Every event handler is followed by one. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

/** @param {Element} parent @param {(Part | string)[]} parts */
function patchChildren(parent, parts) {
  const spare = Map.groupBy(parent.childNodes, (node) => identity(drawn.get(node) ?? ""));
  const nodes = parts.map((part) => spare.get(identity(part))?.shift());
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  parts.forEach((part, place) => {
    const node = nodes[place] ?? (typeof part === "string" ? new Text() : document.createElement(part.tag));
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (typeof part === "string") {
      if (node.nodeValue !== part) node.nodeValue = part;
    } else if (node instanceof HTMLElement) patch(node, part);
  });
}

/** @param {Part | string} part */
const identity = (part) => (typeof part === "string" ? "" : `${part.tag} ${part.props.key ?? part.props.className}`);

/** @param {HTMLElement & Record<string, any>} element @param {Part} part */
function patch(element, part) {
  const before = drawn.get(element)?.props;
  drawn.set(element, part);
  if (!("innerHTML" in part.props)) patchChildren(element, part.children);
  for (const name of Object.keys({ ...before, ...part.props })) {
    const value = part.props[name];
    const present = LIVE.includes(name) ? element[name] : before?.[name];
    if (name.startsWith("on")) element[name] ??= handle;
    else if (value !== present) assign(element, name, value);
  }
  if (!before) part.props.mounted?.(element);
}

/** @param {HTMLElement & Record<string, any>} element @param {string} name @param {any} value */
function assign(element, name, value) {
  if (name === "key" || name === "mounted") return;
  if (!name.includes("-")) element[name] = value ?? "";
  else if (value === undefined) element.removeAttribute(name);
  else element.setAttribute(name, value);
}

/** Calls the handler of the element's latest description. @this {Element} @param {Event} event */
function handle(event) {
  drawn.get(this)?.props[`on${event.type}`]?.(event);
  redraw();
}
