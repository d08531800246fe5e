// Numbers, times and users' text, as the page words them.

/** Controls, line separators and the marks that reorder a line. */
const CONTROLS = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** A range of all history begins on it. */
const FIRST_DATE = '1000-01-01';

export const safe = (text) => text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);

export const number = new Intl.NumberFormat('en', { maximumFractionDigits: 0 }).format;

export const signed = new Intl.NumberFormat('en', { signDisplay: 'exceptZero' }).format;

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

/** An answer's range, in its zone. */
export function rangeOf({ from, to, start, end, zone }) {
  if (from === FIRST_DATE) return 'All time';
  if (!start) return from === to ? from : `${from} to ${to}`;
  const format = new Intl.DateTimeFormat('sv', { timeZone: zone, dateStyle: 'short', timeStyle: 'short' }).format;
  return `${format(new Date(start))} to ${format(new Date(end))}`;
}
