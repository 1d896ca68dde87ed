// The public HTTP API, and the token that goes with it.

const KEY = "bayesopt";
const ATTEMPTS = 4;
const RETRY_MS = 500;
const FILE_BYTES = 64 * 2 ** 20;
const DOWNLOAD_MS = 60_000; // for the browser to start saving a file
const NO_ANSWER = "The server does not answer. Check that it is running, and try again.";

/** The last write that got no answer. It may have taken effect, so the user's next try must reuse its id. */
let unanswered = { request: "", id: "" };

/** A sign-in link's token is kept for this browser; a read-only link's for this tab alone. */
export function takeTokenFromAddress() {
  const [, kind, secret] = location.hash.match(/^#(token|link)=([\w-]+)$/) ?? [];
  if (!secret) return false;
  history.replaceState(null, "", "#/");
  if (kind === "token") signIn(secret);
  else sessionStorage.setItem(KEY, secret);
  return true;
}

export const token = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
export const isGuest = () => sessionStorage.getItem(KEY) !== null;
export const hasOwnSignIn = () => localStorage.getItem(KEY) !== null;

export function forgetToken() {
  const storage = isGuest() ? sessionStorage : localStorage;
  storage.removeItem(KEY);
}

/** @param {string} secret */
export function signIn(secret) {
  sessionStorage.removeItem(KEY);
  localStorage.setItem(KEY, secret);
}

/** @param {string} code @param {string} message @returns {Refusal} */
const refusalOf = (code, message) => Object.assign(new Error(message), { code });

/** @param {unknown} error */
export const isOutage = (error) => error instanceof Error && "code" in error && error.code === "UNAVAILABLE";

/**
 * @template {string} Name
 * @param {Name} name
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply<Name>>}
 */
export async function call(name, request = {}, signal) {
  const secret = token();
  const headers = { Authorization: `Bearer ${secret}`, "Content-Type": "application/json" };
  let reply, body;
  try {
    reply = await fetch(`v1/${name}`, { method: "POST", headers, body: JSON.stringify(request), signal });
    body = await reply.json();
  } catch {
    throw refusalOf("UNAVAILABLE", NO_ANSWER);
  }
  if (reply.ok) return body;
  if (typeof body?.code !== "string") {
    const code = reply.status >= 500 ? "UNAVAILABLE" : "UNKNOWN";
    throw refusalOf(code, `Something between you and the server answered with status ${reply.status}. Try again.`);
  }
  if (body.code === "UNAUTHENTICATED" && secret === token()) dispatchEvent(new Event("refused"));
  throw refusalOf(body.code, body.message);
}

/**
 * Retried under one request id, so that it takes effect once.
 * @template {string} Name
 * @param {Name} name
 * @param {object} request
 */
export async function write(name, request) {
  const text = JSON.stringify([name, request]);
  const isRepeat = text === unanswered.request;
  const request_id = isRepeat ? unanswered.id : crypto.getRandomValues(new Uint32Array(4)).join("-");
  unanswered = { request: "", id: "" };
  for (let attempt = 1; ; attempt++) {
    try {
      return await call(name, { ...request, request_id });
    } catch (error) {
      if (!isOutage(error)) throw error;
      if (attempt === ATTEMPTS) {
        unanswered = { request: text, id: request_id };
        throw error;
      }
      await pause(RETRY_MS * attempt);
    }
  }
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/**
 * A file as the API takes it.
 * @param {File} file
 * @returns {Promise<string>}
 */
export function contentOf(file) {
  return new Promise((resolve, reject) => {
    if (file.size > FILE_BYTES) throw new Error("Choose a file of at most 64 MB.");
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("The file has changed or cannot be read. Choose it again."));
    reader.readAsDataURL(file);
  });
}

/** @param {string} name @param {string} content As the API sends a file. */
export function download(name, content) {
  const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
