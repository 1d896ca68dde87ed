// Signing in, and which page the address stands for.
import { call, isGuest, signIn, signOut, takeTokenFromAddress, token } from "./api.js";
import { card, element, fill, form, labelled, problem, quiet } from "./dom.js";
import { ignoreRepeats } from "./presses.js";
import { studiesPage } from "./studies.js";
import { studyPage } from "./study.js";

const page = document.getElementById("page");
let open = { leaving: new AbortController() };

async function route() {
  takeTokenFromAddress();
  const [, id, tab = "overview"] = location.hash.match(/^#\/(id\/\w+)(?:\/(\w+))?$/) ?? [];
  if (id && id === open.id && open.showTab) return open.showTab(tab);
  const visit = begin(id);
  if (!token()) return askForToken("");
  const leave = async () => {
    begin();
    const ending = call("RevokeToken", { sign_out: true });
    signOut();
    const failure = await ending.then(
      () => null,
      (error) => error.code !== "UNAUTHENTICATED",
    );
    askForToken(failure ? "This browser is signed out, but the server was not told, so the link still works." : "");
  };
  fill(
    document.getElementById("account"),
    isGuest() ? quiet("Read-only link") : element("button", { onclick: leave }, "Sign out"),
  );
  try {
    if (id) visit.showTab = await studyPage(page, id, tab, visit.leaving.signal);
    else if (!isGuest()) await studiesPage(page, visit.leaving.signal);
    else location.replace(`#/${(await call("ListStudies")).studies[0]?.id ?? "id/gone"}`);
  } catch (error) {
    if (visit === open)
      fill(page, card("This page cannot be shown", problem(error), element("a", { href: "#/" }, "All studies")));
  }
}

function begin(id) {
  open.leaving.abort();
  document.title = "bayesopt";
  return (open = { id, leaving: new AbortController() });
}

function askForToken(why) {
  const secret = element("input", { type: "password", required: true, autocomplete: "off", pattern: "[ -~]+" });
  const submit = () => {
    signIn(secret.value.trim());
    return route();
  };
  const help = element(
    "p",
    "Run ",
    element("code", "bayesopt dashboard"),
    " for a link that signs you in, or paste your token.",
  );
  fill(document.getElementById("account"));
  fill(
    page,
    card("Sign in", why && problem({ message: why }), help, form(labelled("Token", secret), "Sign in", submit)),
  );
}

addEventListener("signedout", () => {
  if (!token()) return;
  signOut();
  begin();
  askForToken("That token or link is wrong, has expired or was revoked.");
});
addEventListener("hashchange", route);
ignoreRepeats();
route();
