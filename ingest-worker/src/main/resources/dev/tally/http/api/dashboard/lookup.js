// An entity's counts, or those of all entities, from /v1/counts.

import { breakdownQuestion, lookUpQuestion, pick } from './address.js';
import { ask, pathOf } from './api.js';
import { askForBreakdown, showBreakdown } from './breakdown.js';
import { Cards } from './cards.js';
import { choice, filterChoices, onChoice, rangeChoice, rangeParameters, showDates, stepsFor } from './choices.js';
import { offerDownload } from './download.js';
import { refresher } from './refresh.js';
import { splitFields, store, updateStore } from './store.js';
import { byId, element, empty, failure, note, shortfalls, show } from './view.js';
import { askForVisitors, showVisitors } from './visitors.js';
import { number, rangeOf } from './words.js';

const USUAL_RANGE = '30d';
const STEPS = [['minute', 'Minute'], ['hour', 'Hour'], ['day', 'Day'], ['week', 'Week'], ['month', 'Month'], ['year', 'Year']];

const form = byId('lookup');
const cards = new Cards('counters');
const refresh = refresher('answer', { load, show: showAnswer, fail: showFailure });

/** Fills the form from the address, and keeps the answer current. */
export function lookUp() {
  const question = lookUpQuestion.read();
  form.elements.entity.value = question.get('entity') ?? '';
  showDates(form, Object.fromEntries(question));
  refresh();
}

const stepOf = (question) => question.get('step') ?? stepsFor(question.get('last'))[0];

function showChoices(question) {
  const kind = question.get('kind');
  const steps = stepsFor(question.get('last'));
  const menu = (label, name, none, values) => (values.length || question.has(name)
    ? [choice(label, name, [['', none], ...values.map((value) => [value, value])], question.get(name))]
    : []);
  show('lookup-range', rangeChoice(rangeParameters(question, USUAL_RANGE)), choice('Step', 'step', STEPS.filter(([step]) => steps.includes(step)), stepOf(question)));
  show(
    'lookup-filters',
    ...menu('Kind', 'kind', 'Any', store.kinds.length > 1 ? store.kinds.map((each) => each.kind) : []),
    ...filterChoices(question, kind, 'event', 'zone'),
    ...menu('Group by', 'by', 'Nothing', [...splitFields(kind).keys()]),
  );
}

async function load() {
  await updateStore();
  const question = lookUpQuestion.read();
  showChoices(question);
  const typed = question.get('entity') ?? '';
  let found = await askAbout(typed, question);
  // An id may have spaces around it, but mostly they were pasted by mistake.
  if (!found.counters.length && typed !== typed.trim()) found = { ...(await askAbout(typed.trim(), question)), isTrimmed: true };
  const [visitors, breakdown] = await Promise.all([
    askForVisitors(found.subject, question, found.answer),
    // Breakdowns are not kept by the minute.
    found.answer.start && (store.resolution === 'day' || found.answer.step === 'minute') ? null : askForBreakdown(found, question, rangeParameters(question, USUAL_RANGE)),
  ]);
  return { ...found, question, visitors, breakdown };
}

async function askAbout(entity, question) {
  const subject = entity ? ['entity', entity] : ['all', 'true'];
  const parameters = [subject, ['step', stepOf(question)], ...rangeParameters(question, USUAL_RANGE), ...pick(question, 'kind', 'event', 'zone', 'where', 'by')];
  const answer = await ask('counts', parameters);
  return { entity, subject, parameters, answer, ...(answer.entities[0] ?? answer.sum) };
}

function showFailure(error) {
  show('subject', failure(error));
  show('notes');
  cards.clear();
  offerDownload('counts', null);
  showVisitors(null);
  showBreakdown(null);
}

function showAnswer({ question, entity, isTrimmed, parameters, answer, counters, omittedCounters, visitors, breakdown }) {
  const notes = shortfalls(answer);
  if (isTrimmed) notes.push(element('p', 'warning', 'The id has no counts with the spaces around it, so they are left out.'));
  if (omittedCounters) notes.push(note(`${number(omittedCounters)} smaller counters are left out.`));
  if (!counters.length) notes.push(empty(entity ? 'This id has no counts in this range.' : 'Nothing has been counted in this range yet.'));
  const name = entity ? element('b', '', 'Entity ', element('bdi', '', entity)) : element('b', '', 'All entities');
  show('subject', name, element('span', 'quiet', ['', `${rangeOf(answer)}, ${answer.zone}`, ...question.getAll('where')].join(' · ')));
  show('notes', ...notes);
  showDates(form, answer);
  cards.show(counters, answer, question.get('by'));
  offerDownload('counts', counters.length ? pathOf('counts', parameters) : null);
  showVisitors(visitors);
  showBreakdown(breakdown);
}

onChoice(form, (parameters) => {
  const before = lookUpQuestion.read();
  const [usual, ...others] = stepsFor(parameters.get('last'));
  // A step that was not chosen, or that the new range lacks, gives way to the range's own.
  const step = parameters.get('step');
  if (step === stepOf(before) && parameters.get('last') !== before.get('last') && !(before.has('step') && others.includes(step))) parameters.delete('step');
  if (step === usual) parameters.delete('step');
  location.hash = lookUpQuestion.linkTo(parameters);
  refresh();
});
lookUpQuestion.onChange(lookUp);
breakdownQuestion.onChange(refresh);
