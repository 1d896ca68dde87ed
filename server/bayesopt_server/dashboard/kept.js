// Forms that outlast a reload, or a visit to another page, for as long as the browser's tab lives.

const PREFIX = "bayesopt form ";

/** @type {Map<string, any>} */
const forms = new Map();

/**
 * The form's state, to change in place.
 * @template T
 * @param {string} key
 * @param {() => T} first
 * @returns {T}
 */
export function kept(key, first) {
  if (!forms.has(key)) forms.set(key, JSON.parse(sessionStorage.getItem(PREFIX + key) ?? "null") ?? first());
  return forms.get(key);
}

/** @param {string} key */
export function discard(key) {
  forms.delete(key);
  sessionStorage.removeItem(PREFIX + key);
}

/**
 * Files are too large to keep. Their names stay, so that the form can ask for them.
 * @param {string} key
 * @param {unknown} value
 */
function withoutFiles(key, value) {
  return key === "content" && typeof value === "string" ? "" : value;
}

function store() {
  for (const [key, state] of forms) sessionStorage.setItem(PREFIX + key, JSON.stringify(state, withoutFiles));
}

addEventListener("pagehide", store);
addEventListener("visibilitychange", store); // a phone drops a hidden page with no further event
