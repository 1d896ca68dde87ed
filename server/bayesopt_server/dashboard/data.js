// Answers from the server. A view asks for one while it draws, and is drawn again when the answer comes.
import { call, isOutage } from "./api.js";
import { redraw } from "./view.js";

const REST = 10; // times as long as an answer took, before it is renewed, so that a busy study's workers come first
const LONGEST_REST_MS = 30_000;
const RETRY_MS = 3_000;
const MOST_KEPT = 300;

/** @typedef {Answer<any> & { version?: unknown, isLoading?: boolean, restsUntil: number }} Entry */

/** @type {Map<string, Entry>} */
const entries = new Map();
let isBehind = false; // whether an outdated answer was handed out
let hurriedAt = 0;

/**
 * The latest answer, which is renewed once `version` changes. It has neither a value nor an error at first.
 * @template T
 * @param {string} key
 * @param {unknown} version
 * @param {() => Promise<T>} load
 * @returns {Answer<T>}
 */
export function loaded(key, version, load) {
  const entry = entries.get(key) ?? { restsUntil: 0 };
  entries.delete(key); // so that the map runs from the least recently used
  entries.set(key, entry);
  if (entries.size > MOST_KEPT) entries.delete(String(entries.keys().next().value));
  if (entry.version !== version) {
    isBehind ||= entry.value !== undefined;
    if (!entry.isLoading && performance.now() >= entry.restsUntil) renew(entry, version, load);
  }
  return entry;
}

/**
 * @template {string} Name
 * @param {Name} name
 * @param {object} request
 * @param {unknown} version
 */
export function answer(name, request, version) {
  return loaded(JSON.stringify([name, request]), version, () => call(name, request));
}

/** @param {Entry} entry @param {unknown} version @param {() => Promise<any>} load */
async function renew(entry, version, load) {
  const start = performance.now();
  entry.isLoading = true;
  const outcome = await load().then(
    (value) => ({ value, error: undefined }),
    (error) => ({ value: undefined, error }),
  );
  const isPassing = isOutage(outcome.error);
  const rest = isPassing ? RETRY_MS : Math.min(REST * (performance.now() - start), LONGEST_REST_MS);
  // Through an outage the last answer stays, with whatever is being typed beside it.
  if (!isPassing || entry.value === undefined) Object.assign(entry, outcome);
  Object.assign(entry, { version: isPassing ? undefined : version, isLoading: false });
  entry.restsUntil = start < hurriedAt ? 0 : performance.now() + rest;
  setTimeout(redraw, rest + 1);
  redraw();
}

/** After the user's own change, which should show at once. */
export function hurry() {
  hurriedAt = performance.now();
  for (const entry of entries.values()) entry.restsUntil = 0;
}

/** When someone else signs in. */
export const forgetAnswers = () => entries.clear();

/**
 * Some content, and whether any of it is older than the study.
 * @param {() => Content} describe
 */
export function withFreshness(describe) {
  isBehind = false;
  const content = describe();
  return { content, isBehind };
}
