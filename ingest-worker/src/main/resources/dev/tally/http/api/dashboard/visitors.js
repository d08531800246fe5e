// Unique visitors beside a look-up's counts, from /v1/visitors. Where they are not switched on, nothing shows.

import { ask } from './api.js';
import { Cards } from './cards.js';
import { byId, element, number, show, shortfalls } from './view.js';

const cards = new Cards('visitor-cards', (estimate) => `≈ ${number(estimate)}`);

/** Never fails: an error is given as the answer. */
export function askForVisitors(subject, range, step) {
  // Visitors are not kept by the hour, and an entity's perhaps only by the month: the server knows.
  const hasStep = step === 'month' || (subject[0] === 'all' && step !== 'hour');
  return ask(`v1/visitors?${new URLSearchParams([subject, ...range, ...(hasStep ? [['step', step]] : [])])}`).catch((error) => error);
}

export function showVisitors(answer, isFiltered) {
  if (answer instanceof Error) {
    show('visitor-notes', element('p', 'failure', answer.message));
    return cards.show([], []);
  }
  const counters = answer && answer.enabled !== false ? (answer.entities[0] ?? answer.sum).counters : [];
  byId('visitors').hidden = !counters.length;
  if (counters.length) {
    const facts = [`Estimates, with a standard error of ${(100 * answer.standardError).toFixed(1)} %.`];
    if (answer.widened) facts.push(`In whole months: ${answer.from} to ${answer.to}.`);
    if (isFiltered) facts.push('The filter does not apply to them.');
    show('visitor-notes', element('p', 'quiet', facts.join(' ')), ...shortfalls(answer));
  }
  cards.show(counters, answer?.periods);
}
