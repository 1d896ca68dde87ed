// Signing in, and which page the address stands for.
import {
  call,
  forgetToken,
  hasOwnSignIn,
  isGuest,
  isOutage,
  pause,
  signIn,
  takeTokenFromAddress,
  token,
} from "./api.js";
import { button, card, forgetRefusals, form, labelled, problem, quiet, textBox } from "./controls.js";
import { forgetAnswers } from "./data.js";
import { fromSheetPage } from "./from_sheet.js";
import { LiveStudy } from "./live.js";
import { newStudyPage } from "./new_study.js";
import { closeDialog, dialogView, dismiss, noticeView } from "./overlays.js";
import { ignoreRepeats } from "./presses.js";
import { studiesPage } from "./studies.js";
import { studyPage } from "./study.js";
import { h, mount, redraw } from "./view.js";

/** @typedef {{ id?: string, leaving: AbortController, live?: LiveStudy, error?: Refusal }} Visit */

const RETRY_MS = 1_000;

/** @type {Visit} */
let visit = { leaving: new AbortController() };
const signingIn = { secret: "", why: "" };

function address() {
  const [, id, tab = "overview"] = location.hash.match(/^#\/(id\/\w+)(?:\/(\w+))?$/) ?? [];
  return { id, tab };
}

async function route(isNewUser = false) {
  isNewUser = takeTokenFromAddress() || isNewUser;
  if (isNewUser) forgetAnswers();
  closeDialog();
  forgetRefusals();
  redraw();
  const { id } = address();
  if (id && id === visit.id && !isNewUser) return;
  dismiss();
  visit.leaving.abort();
  visit = { id, leaving: new AbortController() };
  if (token()) await arrive(visit);
}

/** Through an outage it shows the error, and goes on trying. @param {Visit} own */
async function arrive(own) {
  while (!own.leaving.signal.aborted) {
    own.error = await load(own).catch((error) => error);
    redraw();
    if (!isOutage(own.error)) return;
    await pause(RETRY_MS);
  }
}

/** @param {Visit} own */
async function load(own) {
  if (own.id) {
    const { study } = await call("GetStudy", { study: own.id });
    own.live = new LiveStudy(study, own.leaving.signal);
  } else if (isGuest()) {
    const { studies } = await call("ListStudies"); // a read-only link reaches one study
    location.replace(`#/${studies[0]?.id ?? "id/gone"}`);
  }
}

function page() {
  if (!token()) return signInPage();
  if (visit.error)
    return card("This page cannot be shown", problem(visit.error), h("a", { href: "#/" }, "All studies"));
  if (visit.live) return studyPage(visit.live, address().tab);
  if (visit.id || isGuest()) return quiet("Loading…");
  if (location.hash === "#/new") return newStudyPage();
  return location.hash === "#/sheet" ? fromSheetPage() : studiesPage();
}

function signInPage() {
  function submit() {
    signIn(signingIn.secret.trim());
    Object.assign(signingIn, { secret: "", why: "" });
    return route(true);
  }

  const box = textBox(signingIn, "secret", { type: "password", required: true, pattern: "[ -~]+" });
  return card(
    "Sign in",
    signingIn.why && problem(new Error(signingIn.why)),
    h("p", "Open your sign-in link, or paste your token. Whoever runs this server can give you either."),
    form("Sign in", submit, labelled("Token", box)),
  );
}

function account() {
  if (!token()) return null;
  if (!isGuest()) return button("Sign out", signOut);
  return h("span.quiet", "Read-only link ", hasOwnSignIn() && button("Back to my studies", leaveLink));
}

function leaveLink() {
  forgetToken();
  history.pushState(null, "", "#/");
  route(true);
}

async function signOut() {
  const ending = call("RevokeToken", { sign_out: true });
  forgetToken();
  route(true);
  await ending.catch((error) => {
    if (error.code === "UNAUTHENTICATED") return;
    signingIn.why = "This browser is signed out, but the server was not told, so the sign-in link still works.";
    redraw();
  });
}

addEventListener("refused", () => {
  if (!token()) return;
  signingIn.why = "That token or link is wrong, has expired or was revoked.";
  forgetToken();
  route(true);
});
addEventListener("hashchange", () => route());
ignoreRepeats();
route();
mount(document.getElementById("app") ?? document.body, () => {
  document.title = visit.live ? `${visit.live.study.name} · bayesopt` : "bayesopt";
  const header = h("header", h("a.brand", { href: "#/" }, "bayesopt"), account());
  return [header, h("main", page(), noticeView()), dialogView()];
});
