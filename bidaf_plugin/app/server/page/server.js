// Requests to the server.

import { byId, reveal, say } from "./dom.js";
import { fileMessage, label } from "./labels.js";

let health;

// Empty if the server did not answer. The page works without it, and asks again next time.
export async function getHealth() {
  if (health) return health;
  health = await fetch("health")
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  if (health) dispatchEvent(new CustomEvent("health", { detail: health }));
  return health ?? {};
}

// The token stays in its box, so it is gone with the page.
export function authorised() {
  const token = byId("token").value.trim();
  return token && /^[ -~]+$/.test(token) ? { Authorization: `Bearer ${token}` } : {};
}

// The reply, or nothing if it was aborted or failed. A failure is shown.
export async function post(route, body, signal) {
  const limit = (await getHealth()).limits?.body_bytes ?? Infinity;
  let reply = { error: label("That is over the limit of {} bytes.", limit.toLocaleString("en")) };
  if (new Blob([body]).size <= limit) {
    reply = await fetch(route, { method: "POST", body, signal, headers: authorised() })
      .then(readReply)
      .catch(() => ({ error: label("The server cannot be reached.") }));
  }
  if (signal.aborted) return undefined;
  if (!reply.error) return reply;
  say(body instanceof File ? fileMessage(reply.error, body.name) : reply.error, "error");
  if (reply.needsToken) byId("token").focus();
  else reveal();
  return undefined;
}

function readReply(response) {
  if (response.status === 401) {
    byId("sign-in").hidden = false;
    return { error: label(byId("token").value ? "That is not the server's token." : "Enter the server's token."), needsToken: true };
  }
  const failure = { error: label("The server replied with status {}.", response.status) };
  return response.json().then((content) => (response.ok || content.error ? content : failure), () => failure);
}
