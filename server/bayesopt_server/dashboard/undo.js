// Undoing a change to trials, unless that would erase a later one.
import { announce } from "./overlays.js";

const HARMLESS = ["revised", "annotated"]; // kinds of event that no undo reverses

/**
 * Announces a change that has just been made, with a button that undoes it.
 * @param {LiveStudy} live
 * @param {string} text
 * @param {string[]} trials Their numbers.
 * @param {() => Promise<unknown>} undo
 */
export function offerUndo(live, text, trials, undo) {
  const { revision } = live.study;
  announce(text, async () => {
    await requireUnchanged(live, trials, revision);
    await undo();
  });
}

/** @param {LiveStudy} live @param {string[]} trials @param {string} after A revision. */
async function requireUnchanged(live, trials, after) {
  let page_token = "";
  do {
    const page = await live.call("ListEvents", { after, page_token });
    const later = page.events.find(({ trial = "", kind }) => trials.includes(trial) && !HARMLESS.includes(kind));
    if (later) throw new Error(`Trial ${later.trial} has been changed since, by ${later.who}. Nothing was undone.`);
    page_token = page.next_page_token;
  } while (page_token);
}
