// Calls to the HTTP API.

/** A sentence fit to show. `status` is 0 if no answer came. */
class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const camera = new URLSearchParams(location.search).get("camera");

/** Return a route's address, for this page's camera. */
export function address(route) {
  const url = new URL(route, location.origin);
  if (camera !== null) url.searchParams.set("camera", camera);
  return url.href;
}

/** Resolves to the answer, or rejects with a Refusal. `body` is an object or a file. */
export async function api(method, path, body, signal) {
  const json = body && !(body instanceof Blob);
  let response, answer;
  try {
    response = await fetch(address(`/api/${path}`), {
      method,
      signal,
      headers: json ? { "Content-Type": "application/json" } : {},
      body: json ? JSON.stringify(body) : body,
    });
    answer = await response.json();
  } catch {
    throw new Refusal("edge-learn does not answer. Is it still running?", 0);
  }
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}
