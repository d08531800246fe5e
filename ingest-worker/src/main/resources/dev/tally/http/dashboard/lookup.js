// An entity's counts, from /v1/counts. The address's fragment holds the question, so that it can be linked to.

import { get } from './api.js';
import { Chart } from './chart.js';
import { byId, element, empty, number, pair, show } from './view.js';

const REFRESH_MILLIS = 5000;
const DEFAULTS = { entity: '', last: '30d', step: 'day', from: '', to: '' };

const form = byId('lookup');
const fields = form.elements;
let cards = [];
let asked = 0;
let refresh;

function question() {
  return { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/** Fills the form from the address, and keeps the answer current. */
export function lookUp() {
  const wanted = question();
  for (const name of Object.keys(DEFAULTS)) fields[name].value = wanted[name];
  load(wanted, true);
}

function submit() {
  const names = fields.last.value ? ['entity', 'last', 'step'] : Object.keys(DEFAULTS);
  const fragment = `#${new URLSearchParams(names.map((name) => [name, fields[name].value]))}`;
  if (fragment === location.hash) lookUp();
  else location.hash = fragment;
}

async function load(wanted, isNew) {
  clearTimeout(refresh);
  const turn = ++asked;
  const { entity, last, step, from, to } = wanted;
  const range = Object.entries(last ? { last } : { from, to }).filter(([, value]) => value);
  const query = new URLSearchParams([entity ? ['entity', entity] : ['all', 'true'], ['step', step], ...range]);
  const answer = isNew || !document.hidden ? await get(`v1/counts?${query}`).catch((error) => error) : null;
  if (turn !== asked) return;
  if (answer instanceof Error) {
    show('subject', element('span', 'failure', answer.message));
    show('notes');
    showCounters([], []);
  } else if (answer) {
    showAnswer(entity, answer);
    if (isNew && last) [fields.from.value, fields.to.value] = [answer.from, answer.to];
  }
  refresh = setTimeout(() => load(wanted, false), REFRESH_MILLIS);
}

function showAnswer(entity, answer) {
  const { counters, omittedCounters } = answer.entities[0] ?? answer.sum;
  const notes = answer.incomplete.map(({ message }) => element('p', 'warning', `May be incomplete: ${message}`));
  if (omittedCounters) notes.push(element('p', 'quiet', `${number(omittedCounters)} smaller counters are left out.`));
  if (!counters.length) notes.push(empty(entity ? 'This id has no counts in this range.' : 'Nothing has been counted in this range yet.'));
  const name = entity ? element('b', '', 'Entity ', element('bdi', '', entity)) : element('b', '', 'All entities');
  show('subject', name, element('span', 'quiet', ` · ${answer.from} to ${answer.to}, ${answer.zone}`));
  show('notes', ...notes);
  showCounters(counters, answer.periods);
}

function showCounters(counters, periods) {
  const severalKinds = new Set(counters.map(({ kind }) => kind)).size > 1;
  const names = counters.map(({ kind, event }) => (severalKinds ? `${kind}: ${event}` : event));
  if (JSON.stringify(names) !== JSON.stringify(cards.map(({ name }) => name))) {
    cards.forEach(({ chart }) => chart.destroy());
    byId('counters').replaceChildren();
    cards = names.map(addCard);
  }
  counters.forEach(({ total, series }, index) => {
    cards[index].total.textContent = number(total);
    cards[index].chart.show(periods, series);
  });
}

function addCard(name) {
  const total = element('b', 'number');
  const place = element('div');
  byId('counters').append(element('article', '', pair(element('h3', '', element('bdi', '', name)), total), place));
  return { name, total, chart: new Chart(place, { height: 170, format: number }) };
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  submit();
});
fields.step.addEventListener('change', submit);
fields.last.addEventListener('change', () => fields.last.value && submit());
for (const date of [fields.from, fields.to]) date.addEventListener('input', () => (fields.last.value = ''));
addEventListener('hashchange', lookUp);
