const PATIENCE_MS = 120_000;

/** Its message is written for the reader. With no `status`, the server did not answer. */
export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** A list repeats its name, and what is null is left out. */
export const query = (parameters) =>
  new URLSearchParams(
    Object.entries(parameters).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each])),
  );

export const address = (route, parameters = {}) => `api/${route}?${query(parameters)}`;

export const get = (route, parameters, signal) => request(address(route, parameters), {}, signal);

export const send = (method, route, parameters, body) =>
  request(address(route, parameters), {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

async function request(url, options, signal = new AbortController().signal) {
  let response, body;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]) });
    body = response.status === 204 ? null : await response.json();
  } catch {
    signal.throwIfAborted();
    throw new Failure(
      response
        ? `The server's answer could not be read (HTTP ${response.status}).`
        : "The server is not answering. Is claimwatch still running?",
    );
  }
  signal.throwIfAborted();
  if (response.status === 401) dispatchEvent(new Event("loggedout"));
  if (!response.ok) throw new Failure(body.detail, response.status);
  return body;
}
