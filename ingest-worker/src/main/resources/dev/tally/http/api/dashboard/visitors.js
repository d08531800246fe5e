// Unique visitors beside a look-up's counts, from /v1/visitors. Where they are not switched on, nothing shows.

import { pick } from './address.js';
import { ask, pathOf } from './api.js';
import { Cards } from './cards.js';
import { offerDownload } from './download.js';
import { kindsOf } from './store.js';
import { byId, failure, note, show, shortfalls } from './view.js';
import { number, rangeOf } from './words.js';

const cards = new Cards('visitor-cards', { format: (estimate) => `≈ ${number(estimate)}` });

/** Asks for the days and the step of the counts, or the nearest that visitors have. Never fails: it gives the error. */
export async function askForVisitors(subject, question, counts) {
  if (!kindsOf(question.get('kind')).some(({ visitors }) => visitors)) return null;
  async function askBy(step) {
    const parameters = [subject, ['from', counts.from], ['to', counts.to], ['step', step], ...pick(question, 'kind', 'event', 'zone')];
    return { parameters, counts, isFiltered: question.has('where'), answer: await ask('visitors', parameters) };
  }
  return askBy(['minute', 'hour'].includes(counts.step) ? 'day' : counts.step)
    .catch((error) => (error.parameter === 'step' ? askBy('month') : Promise.reject(error)))
    .catch((error) => ({ error }));
}

export function showVisitors(found) {
  const { error, parameters, answer, counts, isFiltered } = found ?? {};
  const counters = answer?.enabled ? (answer.entities[0] ?? answer.sum).counters : [];
  const problems = error ? [failure(error)] : answer?.enabled ? shortfalls(answer) : [];
  byId('visitors').hidden = !problems.length && !counters.length;
  offerDownload('visitors', counters.length ? pathOf('visitors', parameters) : null);
  if (!counters.length) {
    show('visitor-notes', ...problems);
    return cards.clear();
  }
  const facts = [`Estimates, with a standard error of ${(100 * answer.standardError).toFixed(1)} %.`];
  if (answer.step !== counts.step) facts.push(`They are kept by the ${answer.step}.`);
  if (answer.widened || counts.start) facts.push(`They cover ${rangeOf(answer)}.`);
  if (isFiltered) facts.push('The filter does not apply to them.');
  show('visitor-notes', note(facts.join(' ')), ...problems);
  cards.show(counters, answer);
}
