// Colleagues' roles, and read-only links.
import { call, write } from "./api.js";
import { button, card, element, fill, form, labelled, options, quiet, show, table } from "./dom.js";
import { time, word } from "./values.js";

export function sharingTab(view) {
  const [people, links, status] = [element("div"), element("div"), element("div")];
  const [user, label] = [
    element("input", { required: true }),
    element("input", { placeholder: "for the Friday meeting" }),
  ];
  const role = element("select", options(["viewer", "editor"], ["ROLE_VIEWER", "ROLE_EDITOR"]));
  const share = (request) => write("Share", { study: view.study.id, ...request }).then(refresh);

  async function makeLink(answer) {
    const { secret } = await write("CreateToken", {
      only_study: view.study.id,
      role: "ROLE_VIEWER",
      label: label.value.trim(),
    });
    const link = element("input", { readOnly: true, value: `${location.origin}${location.pathname}#link=${secret}` });
    fill(answer, element("div.row"), labelled("Copy the link now; it cannot be shown again", link));
    link.select();
    await refresh();
  }

  async function listPeople() {
    const roles = Object.entries((await view.call("ListShares")).roles).toSorted();
    const remove = (name) =>
      element(
        "td.actions",
        button("Remove", status, () => share({ user: name })),
      );
    return table(
      ["User", "Role", ""],
      roles.map(([name, each]) => [name, word(each), each === "ROLE_OWNER" ? "" : remove(name)]),
    );
  }

  async function listLinks() {
    const own = (await call("ListTokens")).tokens.filter(
      ({ study }) => study === `${view.study.owner}/${view.study.name}`,
    );
    const revoke = ({ id }) =>
      element(
        "td.actions",
        button("Revoke", status, () => write("RevokeToken", { id }).then(refresh)),
      );
    const rows = own.map((each) => [
      each.label || each.id,
      word(each.role),
      each.expire_time ? time(each.expire_time) : "never",
      revoke(each),
    ]);
    return own.length
      ? table(["Link or token", "Role", "Expires", ""], rows)
      : quiet("No links yet. Anyone who has one can read this study, until you revoke it.");
  }

  function refresh() {
    return Promise.all([show(people, listPeople), show(links, listLinks)]);
  }

  const invite = form([labelled("User", user), labelled("Role", role)], "Share", () =>
    share({ user: user.value.trim(), role: role.value }),
  );
  const cards = [
    card("Colleagues", invite, element("div.row"), people),
    card("Read-only links", form(labelled("Label", label), "Make a link", makeLink), element("div.row"), links),
  ];
  return { content: element("div.stack", element("div.columns", cards), status), refresh };
}
