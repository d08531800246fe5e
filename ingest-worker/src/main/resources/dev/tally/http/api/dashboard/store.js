// What the store keeps, from /v1/store, so that the page offers nothing else.

import { get } from './api.js';

const REFRESH_MILLIS = 5000;

export const store = { resolution: 'day', recentMinutes: 0, kinds: [] };

let askedAt = -Infinity;
let asking;

/** Never fails: what was last known stays, and the questions about counts show the cause. */
export function updateStore() {
  if (performance.now() - askedAt > REFRESH_MILLIS) {
    askedAt = performance.now();
    asking = get('v1/store').then((answer) => Object.assign(store, answer), () => (askedAt = -Infinity));
  }
  return asking;
}

/** One kind, or all. */
export const kindsOf = (kind) => store.kinds.filter((each) => !kind || each.kind === kind);

/** Each split field with its values. */
export function splitFields(kind) {
  const fields = new Map();
  for (const [field, values] of kindsOf(kind).flatMap(({ splits }) => Object.entries(splits))) {
    fields.set(field, [...new Set([...(fields.get(field) ?? []), ...values])]);
  }
  return fields;
}
