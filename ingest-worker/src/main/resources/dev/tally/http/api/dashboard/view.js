// Builds elements and words. Whatever is passed in becomes a text node, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const empty = (text) => element('p', 'empty', text);

export const pair = (left, right) => element('div', 'pair', left, right);

export const option = (value, text) => new Option(text, value);

/** Warnings for what an answer says that it may lack. */
export const shortfalls = ({ incomplete }) => incomplete.map(({ message }) => element('p', 'warning', `May be incomplete: ${message}`));

/** The parameters of a form's range. */
export const rangeOf = ({ last, from, to }) => Object.entries(last ? { last } : { from, to }).filter(([, value]) => value);

/** Each column is a heading, a class, and a function from a row to its cell. */
export function table(columns, rows) {
  const head = element('tr', '', ...columns.map(([heading, style]) => element('th', style, heading)));
  const line = (row) => element('tr', '', ...columns.map(([, style, cell]) => element('td', style, cell(row))));
  return element('table', '', element('thead', '', head), element('tbody', '', ...rows.map(line)));
}

/** Leaves what has not changed alone, so that text stays selected and a screen reader stays quiet. */
export function show(id, ...children) {
  const place = byId(id);
  const wanted = place.cloneNode();
  wanted.append(...children);
  if (!wanted.isEqualNode(place)) place.replaceChildren(...wanted.childNodes);
}

export const number = new Intl.NumberFormat('en', { maximumFractionDigits: 0 }).format;

export const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 2 }).format;

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const percent = (share) => `${number(100 * share)} %`;

export const mebibytes = (bytes) => `${number(bytes / 2 ** 20)} MiB`;

export function duration(seconds) {
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  if (seconds < 120) return `${number(seconds)} s`;
  if (seconds < 7200) return `${number(seconds / 60)} min`;
  return seconds < 172_800 ? `${number(seconds / 3600)} h` : `${number(seconds / 86_400)} days`;
}
