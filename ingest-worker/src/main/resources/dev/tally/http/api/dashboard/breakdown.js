// The leading values of an entity's breakdown, from /v1/top. Each links to its own counts.

import { breakdownQuestion, lookUpQuestion, pick } from './address.js';
import { ask, pathOf } from './api.js';
import { namer } from './cards.js';
import { choice, onChoice } from './choices.js';
import { offerDownload } from './download.js';
import { kindsOf } from './store.js';
import { byId, failure, link, note, shortfalls, show, table } from './view.js';
import { count, number } from './words.js';

const ROWS = 100;

/** Each breakdown of each of the entity's events. */
function offered(counters) {
  const name = namer(counters);
  const events = new Map(counters.map((counter) => [name(counter), counter]));
  return [...events].flatMap(([title, { kind, event }]) => kindsOf(kind).flatMap(({ breakdowns }) => breakdowns)
    .map((by) => ({ title: `${title} by ${by}`, named: { kind, event, by } })));
}

/** Null if the entity has none. Never fails: it gives the error. */
export async function askForBreakdown({ entity, counters }, question, range) {
  const all = entity ? offered(counters) : [];
  const given = [...breakdownQuestion.read()];
  const chosen = all.find(({ named }) => given.length && given.every(([name, value]) => named[name] === value))
    ?? all.find(({ named }) => named.event === 'view') ?? all[0];
  if (!chosen) return null;
  // The other values stay in view while one is looked at.
  const filters = pick(question, 'zone', 'where').filter(([, condition]) => !condition.startsWith(`${chosen.named.by}=`));
  const parameters = [['entity', entity], ...Object.entries(chosen.named), ...range, ...filters, ['limit', ROWS]];
  const others = [...pick(question, 'entity', 'last', 'from', 'to', 'step', 'event'), ['kind', chosen.named.kind], ...filters];
  return { all, chosen, parameters, others, answer: await ask('top', parameters).catch((error) => error) };
}

export function showBreakdown(found) {
  byId('breakdown').hidden = !found;
  if (!found) return;
  const { all, chosen, parameters, others, answer } = found;
  show('breakdown-choice', choice('Counts of', 'named', all.map(({ named, title }) => [JSON.stringify(named), title]), JSON.stringify(chosen.named)));
  offerDownload('breakdown', answer.values ? pathOf('top', parameters) : null);
  if (!answer.values) {
    show('breakdown-notes', failure(answer));
    return show('values');
  }
  const { by, values, valueCount } = answer;
  const columns = [
    ['#', 'number quiet', (row, index) => index + 1],
    [by, 'name', (row) => link(lookUpQuestion.linkTo([...others, ['where', `${by}=${row[by]}`]]), row[by])],
    ['Count', 'number', (row) => number(row.count)],
  ];
  show('breakdown-notes', note(`${values.length < valueCount ? `The first ${ROWS} of ` : ''}${count(valueCount, 'value')}`), ...shortfalls(answer));
  show('values', table(columns, values, (row) => row[by]));
}

onChoice(byId('breakdown-choice'), (parameters) => {
  location.hash = breakdownQuestion.linkTo(Object.entries(JSON.parse(parameters.get('named'))));
});
