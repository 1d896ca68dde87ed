// Long lists, a page at a time.
import { button, once } from "./controls.js";
import { h } from "./view.js";

/**
 * One page of a list, with buttons for the pages beside it.
 * @param {import("./live.js").LiveStudy} live @param {string} name @param {object} request @param {(page: any) => Content} describe
 */
export function paged(live, name, request, describe) {
  const tokens = live.state(JSON.stringify([name, request]), () => [""]);
  return once(live.answer(name, { ...request, page_token: tokens.at(-1) }), (page) => [
    describe(page),
    h(
      "div.row",
      tokens.length > 1 && button("Previous", () => tokens.pop()),
      page.next_page_token && button("Next", () => tokens.push(page.next_page_token)),
    ),
  ]);
}
