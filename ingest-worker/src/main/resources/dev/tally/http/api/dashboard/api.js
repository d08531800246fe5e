// Calls to the server, with the token if it needs one.

const TOKEN = 'tally-token';
const PATIENCE_MILLIS = 20_000;

export class ApiError extends Error {
  /** The status is 0 if there was no answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

// A sum may be larger than a double holds exactly.
const exactTotals = (key, value, context) => (['total', 'count'].includes(key) && typeof value === 'number' && context ? BigInt(context.source) : value);

/** A question about counts. The page shows what an answer lacks, so it also takes those of a store that is catching up. */
export const ask = (path) => get(`${path}&partial=true`);

export async function get(path) {
  const headers = new Headers();
  try {
    if (hasToken()) headers.set('Authorization', `Bearer ${sessionStorage.getItem(TOKEN)}`);
  } catch {
    throw new ApiError(401, 'No header can carry this token');
  }
  let response, body;
  try {
    response = await fetch(path, { headers, signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    body = JSON.parse(await response.text(), exactTotals);
  } catch {
    throw new ApiError(0, 'This Tally server does not answer');
  }
  if (!response.ok) throw new ApiError(response.status, body.error);
  return body;
}
