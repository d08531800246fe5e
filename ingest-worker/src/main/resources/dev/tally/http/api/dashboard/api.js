// Calls to the server, with the token if it needs one.

const TOKEN = 'tally-token';
const PATIENCE_MILLIS = 20_000;

export class ApiError extends Error {
  /** The status is 0 if there was no answer. `parameter` is the one at fault, if any is. */
  constructor(status, message, parameter) {
    super(message);
    this.status = status;
    this.parameter = parameter;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

// A sum may be larger than a double holds exactly.
const exactTotals = (key, value, context) => (['total', 'count', 'previous'].includes(key) && typeof value === 'number' && context ? BigInt(context.source) : value);

/** The path of a question about counts. The page shows what an answer lacks, so it also takes those of a store that is catching up. */
export const pathOf = (route, parameters) => `v1/${route}?${new URLSearchParams([...parameters, ['partial', true]])}`;

export const ask = (route, parameters) => get(pathOf(route, parameters));

export const get = (path) => call(path, async (response) => JSON.parse(await response.text(), exactTotals));

/** Gives what `read` makes of a successful response. */
export async function call(path, read) {
  const headers = new Headers();
  try {
    if (hasToken()) headers.set('Authorization', `Bearer ${sessionStorage.getItem(TOKEN)}`);
  } catch {
    throw new ApiError(401, 'No header can carry this token');
  }
  let response, refusal;
  try {
    response = await fetch(path, { headers, signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    if (response.ok) return await read(response);
    refusal = await response.json();
  } catch {
    throw new ApiError(0, 'This Tally server does not answer');
  }
  throw new ApiError(response.status, refusal.error, refusal.parameter);
}
