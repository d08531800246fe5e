// The leading entities, from /v1/top. Each links to its look-up.

import { ask } from './api.js';
import { namer } from './cards.js';
import { asParameters, chosenConditions, showFilters, splitFields } from './splits.js';
import { byId, duration, element, empty, number, option, rangeOf, shortfalls, show, table } from './view.js';

const REFRESH_MILLIS = 5000;
const PROGRESS_MILLIS = 500;
const ROWS = 100;

const form = byId('top');
const fields = form.elements;
const bar = byId('top-progress');
let asked = 0;
let refresh;

/** Keeps the list current while the page is in view. */
export async function showTop(isNew = true) {
  clearTimeout(refresh);
  const turn = ++asked;
  const isCurrent = () => turn === asked;
  form.querySelectorAll('.custom').forEach((label) => (label.hidden = fields.last.value !== ''));
  byId('leaders').classList.toggle('outdated', isNew);
  let progress;
  try {
    if (isNew || !document.hidden) progress = await load(isCurrent);
  } catch (error) {
    if (isCurrent()) showState(element('p', 'failure', error.message));
  }
  if (!isCurrent()) return;
  byId('leaders').classList.remove('outdated');
  bar.hidden = progress === undefined;
  bar.value = progress ?? 0;
  refresh = setTimeout(() => showTop(false), bar.hidden ? REFRESH_MILLIS : PROGRESS_MILLIS);
}

/** Gives the percentage of a scan that is under way. */
async function load(isCurrent) {
  const range = rangeOf({ last: fields.last.value, from: fields.from.value, to: fields.to.value });
  const totals = await ask(`v1/counts?${new URLSearchParams([['all', 'true'], ['step', 'total'], ...range])}`);
  if (!isCurrent()) return;
  const chosen = offerEvents(totals.sum.counters);
  if (!chosen) return showState(empty('Nothing has been counted in this range yet.'));
  const splits = await splitFields(chosen.kind);
  if (!isCurrent()) return;
  showFilters('top-splits', splits, chosenConditions(form));
  const filters = [...range, ...asParameters(chosenConditions(form))];
  const answer = await ask(`v1/top?${new URLSearchParams([...Object.entries(chosen), ...filters, ['limit', ROWS], ['wait', 1]])}`);
  if (!isCurrent()) return;
  if (fields.last.value) [fields.from.value, fields.to.value] = [answer.from, answer.to];
  if (answer.entities) showList(answer, filters);
  else showState(empty(`Scanning the store: ${answer.progressPercent} %`));
  return answer.progressPercent;
}

/** Keeps the choice, also in a range that lacks that event. At first it is "view", if there is one. */
function offerEvents(counters) {
  const key = ({ kind, event }) => JSON.stringify({ kind, event });
  const first = counters.find(({ event }) => event === 'view') ?? counters[0];
  const chosen = fields.event.value || (first && key(first));
  if (!chosen) return null;
  const all = counters.some((counter) => key(counter) === chosen) ? counters : [...counters, JSON.parse(chosen)];
  const name = namer(all);
  show('top-event', ...all.map((counter) => option(key(counter), name(counter))));
  fields.event.value = chosen;
  return JSON.parse(chosen);
}

function showState(message) {
  show('top-notes');
  show('leaders', message);
}

function showList(answer, filters) {
  const age = answer.scanAgeSeconds < 2 ? 'just now' : `${duration(answer.scanAgeSeconds)} ago`;
  const dates = answer.from === answer.to ? answer.from : `${answer.from} to ${answer.to}`;
  show('top-notes', element('p', 'quiet', `${dates} · scanned ${age}`), ...shortfalls(answer));
  const link = ({ entity }) => {
    const made = element('a', '', element('bdi', '', entity));
    made.href = `#${new URLSearchParams([['entity', entity], ...(fields.last.value ? [] : [['last', '']]), ...filters])}`;
    return made;
  };
  const columns = [['#', 'number quiet', (row) => row.rank], ['Entity', 'name', link], ['Count', 'number', (row) => number(row.count)]];
  const rows = answer.entities.map((row, index) => ({ ...row, rank: index + 1 }));
  show('leaders', rows.length ? table(columns, rows) : empty('No entity has counts here.'));
}

form.addEventListener('change', () => showTop());
form.addEventListener('submit', (event) => event.preventDefault());
byId('leaders').addEventListener('click', ({ target }) => target.closest('a') && byId('lookup').scrollIntoView({ block: 'nearest' }));
