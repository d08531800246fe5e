// The store's split fields, from /v1/splits, as choices in a form. A store without splits gets none.

import { get } from './api.js';
import { element, option, show } from './view.js';

const REFRESH_MILLIS = 30_000;

let kinds = [];
let askedAt = -Infinity;
let asking;

/** Each field with its values, of one kind or of all. */
export async function splitFields(kind) {
  if (performance.now() - askedAt > REFRESH_MILLIS) {
    askedAt = performance.now();
    asking = get('v1/splits').then((answer) => (kinds = answer.kinds), () => (askedAt = -Infinity));
  }
  await asking;
  const fields = new Map();
  for (const { splits } of kinds.filter((each) => kind === undefined || each.kind === kind)) {
    for (const [field, values] of Object.entries(splits)) fields.set(field, [...new Set([...(fields.get(field) ?? []), ...values])]);
  }
  return fields;
}

/** The options are each a value and its text. */
export function choice(label, name, options) {
  const select = element('select', '', ...options.map(([value, text]) => option(value, text)));
  select.name = name;
  return element('label', '', label, select);
}

/** Shows a filter for each field, and any further choices. Conditions are written as field=value. */
export function showFilters(id, fields, conditions, ...more) {
  const filter = ([field, values]) => choice(field, 'where', [['', 'Any'], ...values.map((value) => [`${field}=${value}`, value])]);
  show(id, ...[...fields].map(filter), ...more);
  for (const select of document.querySelectorAll(`#${id} [name=where]`)) {
    select.value = conditions.find((condition) => [...select.options].some(({ value }) => value === condition)) ?? '';
  }
}

export const chosenConditions = (form) => new FormData(form).getAll('where').filter(Boolean);

export const asParameters = (conditions) => conditions.map((condition) => ['where', condition]);
