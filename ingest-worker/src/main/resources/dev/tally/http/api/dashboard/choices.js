// The menus and dates of a form, made from its question and from what the store keeps.

import { pick } from './address.js';
import { splitFields, store } from './store.js';
import { element } from './view.js';

const DAY_MINUTES = 1440;
const RANGES = [['1d', 'Today'], ['7d', '7 days'], ['30d', '30 days'], ['90d', '90 days'], ['1y', 'A year'], ['', 'Custom']];

/** The options are each a value and its text. The chosen value is added if it is not among them. */
export function choice(label, name, options, chosen) {
  const value = chosen ?? '';
  const offered = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  const select = element('select', '', ...offered.map(([each, text]) => Object.assign(element('option', '', text), { value: each })));
  const made = element('label', '', label, Object.assign(select, { name, value }));
  made.dataset.key = label;
  return made;
}

/** A question's range, or else the usual one. */
export function rangeParameters(question, usual) {
  const given = pick(question, 'last', 'from', 'to');
  return given.length ? given : [['last', usual]];
}

export function rangeChoice(range) {
  const short = [];
  if (store.recentMinutes >= 30) short.push(['30min', '30 minutes']);
  if (store.recentMinutes >= DAY_MINUTES || store.resolution === 'hour') short.push(['24h', '24 hours']);
  return choice('Range', 'last', [...short, ...RANGES], new URLSearchParams(range).get('last'));
}

/** The steps that the store can give for a range, the usual one first. */
export function stepsFor(last) {
  if (/\dmin$/.test(last)) return ['minute'];
  if (/\dh$/.test(last)) return store.recentMinutes >= 60 * parseInt(last) ? ['hour', 'minute'] : ['hour'];
  return ['day', 'week', 'month', 'year', ...(store.resolution === 'hour' ? ['hour'] : [])];
}

/** A menu for each split field, and for whatever else narrows the question, so that it can be seen and taken back. */
export function filterChoices(question, kind, ...others) {
  const unlisted = new Set(question.getAll('where'));
  const ofFields = [...splitFields(kind)].map(([field, values]) => {
    const options = values.map((value) => [`${field}=${value}`, value]);
    return choice(field, 'where', [['', 'Any'], ...options], options.find(([condition]) => unlisted.delete(condition))?.[0]);
  });
  const given = [...[...unlisted].map((condition) => ['where', condition]), ...pick(question, ...others)];
  return [...ofFields, ...given.map(([name, value]) => choice(name, name, [['', name === 'zone' ? "The store's" : 'Any']], value))];
}

/** Leaves a date alone while it is being typed. */
export function showDates({ elements }, dates) {
  for (const name of ['from', 'to']) if (elements[name] !== document.activeElement) elements[name].value = dates[name] ?? '';
}

/** Calls back with the form's parameters when it is submitted, or a menu or a date has changed. */
export function onChoice(form, listener) {
  function submit() {
    const parameters = new URLSearchParams(new FormData(form));
    if (parameters.get('last')) ['from', 'to'].forEach((name) => parameters.delete(name));
    listener(parameters);
  }
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    submit();
  });
  form.addEventListener('change', ({ target }) => {
    if (target.type === 'search' || !target.validity.valid) return;
    if (target.type === 'date') form.elements.last.value = '';
    submit();
  });
}
