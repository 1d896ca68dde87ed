// The public HTTP API, and the token that goes with it.

const KEY = "bayesopt";
const ATTEMPTS = 4;
const RETRY_MS = 500;
const FILE_BYTES = 64 * 2 ** 20;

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
export const forgetToken = () => (isGuest() ? sessionStorage : localStorage).removeItem(KEY);

/** @param {string} secret */
export function signIn(secret) {
  sessionStorage.removeItem(KEY);
  localStorage.setItem(KEY, secret);
}

/**
 * @param {string} name
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(name, request = {}, signal) {
  const secret = token();
  const headers = { Authorization: `Bearer ${secret}`, "Content-Type": "application/json" };
  const message = "The server does not answer. Check that it is running, and try again.";
  const body = await fetch(`v1/${name}`, { method: "POST", headers, body: JSON.stringify(request), signal })
    .then((reply) => reply.json())
    .catch(() => ({ code: "UNAVAILABLE", message }));
  if (!body.code) return body;
  if (body.code === "UNAUTHENTICATED" && secret === token()) dispatchEvent(new Event("refused"));
  throw Object.assign(new Error(body.message), { code: body.code, reason: body.reason });
}

/**
 * Retried under one request id, so that it takes effect once.
 * @param {string} name
 * @param {object} request
 */
export async function write(name, request) {
  const request_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (let attempt = 1; ; attempt++) {
    try {
      return await call(name, { ...request, request_id });
    } catch (error) {
      if (/** @type {Refusal} */ (error).code !== "UNAVAILABLE" || attempt === ATTEMPTS) throw error;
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
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
