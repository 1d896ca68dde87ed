// Long lists, a page at a time.
import { button, once, row } from "./controls.js";

/**
 * One page of a list, with buttons for the pages beside it.
 * @template {"ListTrials" | "ListChanges"} Name
 * @param {LiveStudy} live
 * @param {Name} name
 * @param {object} request
 * @param {(page: Reply<Name>) => Content} describe
 */
export function paged(live, name, request, describe) {
  const tokens = live.state(JSON.stringify([name, request]), () => [""]);
  return once(live.answer(name, { ...request, page_token: tokens.at(-1) }), (page) => [
    describe(page),
    row(
      tokens.length > 1 && button("Previous", () => tokens.pop()),
      page.next_page_token && button("Next", () => tokens.push(page.next_page_token)),
    ),
  ]);
}
