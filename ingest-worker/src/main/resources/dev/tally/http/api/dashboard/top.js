// The leading entities, from /v1/top. Each links to its look-up.

import { lookUpQuestion, pick, topQuestion } from './address.js';
import { ask, pathOf } from './api.js';
import { namer } from './cards.js';
import { choice, filterChoices, onChoice, rangeChoice, rangeParameters, showDates } from './choices.js';
import { offerDownload } from './download.js';
import { refresher } from './refresh.js';
import { store, updateStore } from './store.js';
import { byId, empty, failure, link, note, shortfalls, show, table } from './view.js';
import { duration, number, rangeOf, signed } from './words.js';

const USUAL_RANGE = '1d';
const PROGRESS_MILLIS = 500;
const ROWS = 100;

const form = byId('top');
const bar = byId('top-progress');

export const showTop = refresher('ranking', { load, show: showList, fail: (error) => showState(failure(error)) });

async function load() {
  await updateStore();
  const question = topQuestion.read();
  const range = [...rangeParameters(question, USUAL_RANGE), ...pick(question, 'zone')];
  show('top-range', rangeChoice(range), choice('Rank by', 'trending', [['', 'Count'], ['true', 'Rise']], question.get('trending')));
  form.querySelectorAll('.custom').forEach((label) => (label.hidden = form.elements.last.value !== ''));
  const totals = await ask('counts', [['all', true], ['step', 'total'], ...range]);
  const counter = chosenCounter(question, totals.sum.counters);
  if (!counter) return { question, totals };
  const filters = [...range, ...pick(question, 'where')];
  const parameters = [...counter, ...filters, ...pick(question, 'trending'), ['limit', ROWS]];
  // The menus must show also if the list is refused, so that the choice can be taken back.
  const answer = await ask('top', [...parameters, ['wait', 1]]).catch((error) => error);
  return { question, totals, counter, filters, parameters, answer };
}

/** The parameters that name a kind and an event. Unless the address has one, it is "view", or else the first. */
function chosenCounter(question, counters) {
  const given = pick(question, 'kind', 'event');
  const matching = counters.filter((counter) => given.every(([name, value]) => counter[name] === value));
  const found = matching.find(({ event }) => event === 'view') ?? matching[0];
  if (found) return [['kind', found.kind], ['event', found.event]];
  return given.length ? given : null;
}

function showChoices(question, counters, counter) {
  const name = namer(counters);
  const options = new Map(counters.map((each) => [JSON.stringify([['kind', each.kind], ['event', each.event]]), name(each)]));
  const chosen = JSON.stringify(counter);
  if (counter && !options.has(chosen)) options.set(chosen, counter.map(([, value]) => value).join(', '));
  show('top-event', ...(counter ? [choice('Event', 'counter', [...options], chosen)] : []));
  show('top-filters', ...filterChoices(question, new URLSearchParams(counter ?? []).get('kind'), 'zone'));
}

function showState(message) {
  bar.hidden = true;
  offerDownload('top', null);
  show('top-notes');
  show('leaders', message);
}

function showList({ question, totals, counter, filters, parameters, answer }) {
  showChoices(question, totals.sum.counters, counter);
  showDates(form, totals);
  if (!answer) return showState(empty('Nothing has been counted in this range yet.'));
  if (answer instanceof Error) return showState(failure(answer));
  if (answer.entities) showRows(answer, filters, parameters);
  else showState(empty(`Scanning the store: ${answer.progressPercent} %`));
  bar.hidden = answer.progressPercent === undefined;
  bar.value = answer.progressPercent ?? 0;
  return bar.hidden ? undefined : PROGRESS_MILLIS;
}

function showRows(answer, filters, parameters) {
  const age = answer.scanAgeSeconds < 2 ? 'just now' : `${duration(answer.scanAgeSeconds)} ago`;
  const against = answer.previous ? `, against ${rangeOf({ ...answer.previous, zone: answer.zone })}` : '';
  show('top-notes', note(`${rangeOf(answer)}${against} · ranked ${age}`), ...shortfalls(answer));
  offerDownload('top', pathOf('top', parameters));
  const lookUp = ({ kind, entity }) => lookUpQuestion.linkTo([['entity', entity], ['kind', store.kinds.length > 1 ? kind : ''], ...filters]);
  const columns = [
    ['#', 'number quiet', (row, index) => index + 1],
    ['Entity', 'name', (row) => link(lookUp(row), row.entity)],
    ['Count', 'number', (row) => number(row.count)],
    ...(answer.previous ? [['Rise', 'number', (row) => signed(row.count - row.previous)]] : []),
  ];
  show('leaders', answer.entities.length ? table(columns, answer.entities, (row) => `${row.kind} ${row.entity}`) : empty(`No entity has ${answer.previous ? 'risen' : 'counts'} here.`));
}

onChoice(form, (parameters) => {
  const counter = JSON.parse(parameters.get('counter') ?? '[]');
  parameters.delete('counter');
  location.hash = topQuestion.linkTo([...counter, ...parameters]);
});
topQuestion.onChange(showTop);
byId('leaders').addEventListener('click', ({ target }) => target.closest('a') && byId('lookup').scrollIntoView({ block: 'nearest' }));
