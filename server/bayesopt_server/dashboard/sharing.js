// Colleagues' roles, and read-only links.
import { write } from "./api.js";
import { act, card, form, labelled, once, picker, quiet, table, textBox } from "./controls.js";
import { answer, hurry } from "./data.js";
import { time, word } from "./values.js";
import { h } from "./view.js";

let tokenChanges = 0; // they make no event in the study

/** @param {LiveStudy} live */
export const sharingTab = (live) => h("div.columns", colleagues(live), links(live));

/** @param {LiveStudy} live */
function colleagues(live) {
  const typed = live.state("colleague", () => ({ user: "", role: "ROLE_VIEWER" }));
  const roles = [
    ["ROLE_VIEWER", "viewer"],
    ["ROLE_EDITOR", "editor"],
  ];
  const fields = [
    labelled("User", textBox(typed, "user", { required: true })),
    labelled("Role", picker(typed, "role", roles)),
  ];
  const share = () => live.change("Share", { user: typed.user.trim(), role: typed.role });
  const list = once(live.answer("ListShares"), (shares) => {
    const users = Object.keys(shares.roles).sort();
    const rows = users.map((user) => colleagueRow(live, user, shares.roles[user]));
    return table("Colleagues", ["User", "Role", ""], rows);
  });
  return card("Colleagues", form("Share", share, fields), list);
}

/** @param {LiveStudy} live @param {string} user @param {string} role */
function colleagueRow(live, user, role) {
  const removal = role !== "ROLE_OWNER" && act("Remove", () => live.change("Share", { user }), `remove ${user}`);
  return { key: user, cells: [user, word(role), removal] };
}

/** @param {Token} token */
function tokenRow({ id, label, role, expire_time }) {
  const revoking = act("Revoke", () => changeTokens("RevokeToken", { id }), id);
  return { key: id, cells: [label || id, word(role), expire_time ? time(expire_time) : "never", revoking] };
}

/** @template {string} Name @param {Name} name @param {object} request */
async function changeTokens(name, request) {
  const reply = await write(name, request);
  tokenChanges++;
  hurry();
  return reply;
}

/** @param {LiveStudy} live */
function links(live) {
  const { study } = live;
  const typed = live.state("link", () => ({ label: "", link: "" }));

  async function make() {
    const { secret } = await changeTokens("CreateToken", {
      only_study: study.id,
      role: "ROLE_VIEWER",
      label: typed.label.trim(),
    });
    typed.link = `${location.origin}${location.pathname}#link=${secret}`;
  }

  const list = once(answer("ListTokens", {}, `${tokenChanges} ${study.revision} ${live.polls}`), ({ tokens }) => {
    const rows = tokens.filter((token) => token.study === `${study.owner}/${study.name}`).map(tokenRow);
    if (!rows.length) return quiet("No links yet. Anyone who has one can read this study, until you revoke it.");
    return table("Links", ["Link or token", "Role", "Expires", ""], rows);
  });
  /** @param {HTMLInputElement} box */
  const mounted = (box) => box.select();
  const made = h("input", { key: typed.link, readOnly: true, value: typed.link, mounted });
  return card(
    "Read-only links",
    form("Make a link", make, labelled("Label", textBox(typed, "label", { placeholder: "for the Friday meeting" }))),
    typed.link && labelled("Copy the link now; it cannot be shown again", made),
    list,
  );
}
