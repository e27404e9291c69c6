const PATIENCE_MS = 60_000;

/** The reply's JSON. A failure throws an error whose message is written for the reader. */
export async function get(route, parameters, signal) {
  let response, body;
  try {
    response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
    });
    body = await response.json();
  } catch {
    signal.throwIfAborted();
    throw new Error(
      response
        ? `The server's answer could not be read (HTTP ${response.status}).`
        : "The server is not answering. Is claimwatch still running?",
    );
  }
  signal.throwIfAborted();
  if (!response.ok) throw new Error(body.detail);
  return body;
}
