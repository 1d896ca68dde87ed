// What lies over the page: one dialog, and one notice of the latest change.
import { act, button, forgetRefusals } from "./controls.js";
import { h } from "./view.js";

/** @type {{ title: string, body: () => Content } | undefined} */
let dialog;
/** @type {{ text: string, undo?: () => Promise<unknown> } | undefined} */
let notice;

/** @param {string} title @param {() => Content} body */
export function openDialog(title, body) {
  forgetRefusals();
  dialog = { title, body };
}

export function closeDialog() {
  document.querySelector("dialog")?.close(); // which gives the focus back
  dialog = undefined;
}

/** @param {string} text @param {() => Promise<unknown>} [undo] */
export function announce(text, undo) {
  forgetRefusals();
  notice = { text, undo };
}

export function dismiss() {
  notice = undefined;
}

export function dialogView() {
  const shown = dialog;
  if (!shown) return null;
  const props = {
    key: shown.title,
    "aria-label": shown.title,
    /** @param {HTMLDialogElement} element */
    mounted: (element) => element.showModal(),
    onclose() {
      if (dialog === shown) dialog = undefined;
    },
  };
  return h("dialog", props, h("h2", shown.title), h("div.stack", shown.body()), button("Close", closeDialog));
}

export function noticeView() {
  const undo = notice?.undo;
  const undoing = undo && act("Undo", () => undo().then(() => announce("Undone.")));
  return h("div", { role: "status" }, notice && h("div.notice", notice.text, undoing, button("Dismiss", dismiss)));
}
