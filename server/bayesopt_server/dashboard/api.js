// The public HTTP API, and the token that goes with it.

// A sign-in link's token is kept for this browser; a read-only link's for this tab alone.
export function takeTokenFromAddress() {
  const [, kind, secret] = location.hash.match(/^#(token|link)=([\w-]+)$/) ?? [];
  if (!secret) return;
  history.replaceState(null, "", "#/");
  if (kind === "token") signIn(secret);
  else sessionStorage.setItem("bayesopt", secret);
}

export const token = () => sessionStorage.getItem("bayesopt") ?? localStorage.getItem("bayesopt");
export const isGuest = () => sessionStorage.getItem("bayesopt") !== null;
export const signOut = () => (isGuest() ? sessionStorage : localStorage).removeItem("bayesopt");

export function signIn(secret) {
  sessionStorage.removeItem("bayesopt");
  localStorage.setItem("bayesopt", secret);
}

export async function call(name, request = {}, signal) {
  const headers = { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" };
  const unreachable = () => ({
    code: "UNAVAILABLE",
    message: "The server does not answer. Check that it is running, and try again.",
  });
  const reply = await fetch(`v1/${name}`, { method: "POST", headers, body: JSON.stringify(request), signal }).catch(
    () => null,
  );
  const body = (await reply?.json().catch(unreachable)) ?? unreachable();
  if (reply?.ok && !body.code) return body;
  if (body.code === "UNAUTHENTICATED") dispatchEvent(new Event("signedout"));
  throw Object.assign(new Error(body.message), { code: body.code });
}

// Retried under one request id, so that it takes effect once.
export async function write(name, request) {
  const request_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (let attempt = 1; ; attempt++) {
    try {
      return await call(name, { ...request, request_id });
    } catch (error) {
      if (error.code !== "UNAVAILABLE" || attempt === 4) throw error;
      await pause(500 * attempt);
    }
  }
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
