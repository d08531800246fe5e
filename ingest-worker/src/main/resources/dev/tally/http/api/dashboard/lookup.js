// An entity's counts, from /v1/counts. The address's fragment holds the question, so that it can be linked to.

import { ask } from './api.js';
import { Cards } from './cards.js';
import { asParameters, choice, chosenConditions, showFilters, splitFields } from './splits.js';
import { byId, element, empty, number, rangeOf, shortfalls, show } from './view.js';
import { askForVisitors, showVisitors } from './visitors.js';

const REFRESH_MILLIS = 5000;
const DEFAULTS = { entity: '', last: '30d', step: 'day', from: '', to: '' };

const form = byId('lookup');
const fields = form.elements;
const cards = new Cards('counters');
let asked = 0;
let refresh;

function question() {
  const given = new URLSearchParams(location.hash.slice(1));
  return { ...DEFAULTS, by: '', ...Object.fromEntries(given), where: given.getAll('where') };
}

/** Fills the form from the address, and keeps the answer current. */
export function lookUp() {
  const wanted = question();
  for (const name of Object.keys(DEFAULTS)) fields[name].value = wanted[name];
  load(wanted, true);
}

function submit() {
  const names = fields.last.value ? ['entity', 'last', 'step'] : Object.keys(DEFAULTS);
  if (fields.by?.value) names.push('by');
  const fragment = `#${new URLSearchParams([...names.map((name) => [name, fields[name].value]), ...asParameters(chosenConditions(form))])}`;
  if (fragment === location.hash) lookUp();
  else location.hash = fragment;
}

async function load(wanted, isNew) {
  clearTimeout(refresh);
  const turn = ++asked;
  if (isNew || !document.hidden) {
    const { entity, step, by, where } = wanted;
    const subject = entity ? ['entity', entity] : ['all', 'true'];
    const range = rangeOf(wanted);
    const query = new URLSearchParams([subject, ['step', step], ...range, ...asParameters(where), ...(by ? [['by', by]] : [])]);
    const [answer, visitors, splits] = await Promise.all([
      ask(`v1/counts?${query}`).catch((error) => error),
      askForVisitors(subject, range, step),
      splitFields(),
    ]);
    if (turn !== asked) return;
    offerSplits(splits, wanted);
    if (answer instanceof Error) {
      showFailure(answer);
    } else {
      showAnswer(wanted, answer);
      showVisitors(visitors, where.length > 0);
      if (isNew && wanted.last) [fields.from.value, fields.to.value] = [answer.from, answer.to];
    }
  }
  refresh = setTimeout(() => load(wanted, false), REFRESH_MILLIS);
}

function offerSplits(splits, { by, where }) {
  const groupings = [['', 'Nothing'], ...[...splits.keys()].map((field) => [field, field])];
  showFilters('lookup-splits', splits, where, ...(splits.size ? [choice('Group by', 'by', groupings)] : []));
  if (fields.by) fields.by.value = by;
}

function showFailure({ message }) {
  show('subject', element('span', 'failure', message));
  show('notes');
  cards.show([], []);
  showVisitors(null);
}

function showAnswer({ entity, by, where }, answer) {
  const { counters, omittedCounters } = answer.entities[0] ?? answer.sum;
  const notes = shortfalls(answer);
  if (omittedCounters) notes.push(element('p', 'quiet', `${number(omittedCounters)} smaller counters are left out.`));
  if (!counters.length) notes.push(empty(entity ? 'This id has no counts in this range.' : 'Nothing has been counted in this range yet.'));
  const name = entity ? element('b', '', 'Entity ', element('bdi', '', entity)) : element('b', '', 'All entities');
  show('subject', name, element('span', 'quiet', ['', `${answer.from} to ${answer.to}, ${answer.zone}`, ...where].join(' · ')));
  show('notes', ...notes);
  cards.show(counters, answer.periods, by);
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  submit();
});
fields.step.addEventListener('change', submit);
byId('lookup-splits').addEventListener('change', submit);
fields.last.addEventListener('change', () => fields.last.value && submit());
for (const date of [fields.from, fields.to]) date.addEventListener('input', () => (fields.last.value = ''));
addEventListener('hashchange', lookUp);
