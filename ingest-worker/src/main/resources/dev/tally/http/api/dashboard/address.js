// The address's fragment holds each section's question, in the API's words, so that a link shows the same view.

import { element, show } from './view.js';

const REPEATABLE = ['event', 'where'];

const all = () => [...new URLSearchParams(location.hash.slice(1))];

class Question {
  #prefix;
  #names;

  constructor(prefix, names) {
    this.#prefix = prefix;
    this.#names = names;
  }

  owns = (name) => this.#names.some((own) => this.#prefix + own === name);

  read() {
    const own = all().filter(([name, value]) => value && this.owns(name));
    return new URLSearchParams(own.map(([name, value]) => [name.slice(this.#prefix.length), value]));
  }

  /** The fragment with these parameters in place of the section's own. */
  linkTo(parameters) {
    const own = [...parameters].filter(([, value]) => value).map(([name, value]) => [this.#prefix + name, value]);
    const others = all().filter(([name]) => QUESTIONS.some((other) => other !== this && other.owns(name)));
    return `#${new URLSearchParams([...own, ...others])}`;
  }

  onChange(listener) {
    let last = String(this.read());
    addEventListener('hashchange', () => {
      if (last !== (last = String(this.read()))) listener();
    });
  }
}

export const lookUpQuestion = new Question('', ['entity', 'all', 'kind', 'event', 'last', 'from', 'to', 'zone', 'step', 'by', 'where']);
export const topQuestion = new Question('top.', ['kind', 'event', 'last', 'from', 'to', 'zone', 'where', 'trending']);
export const breakdownQuestion = new Question('breakdown.', ['kind', 'event', 'by']);
const QUESTIONS = [lookUpQuestion, topQuestion, breakdownQuestion];

/** Those of a question's parameters that have these names. */
export const pick = (question, ...names) => names.flatMap((name) => question.getAll(name).slice(0, REPEATABLE.includes(name) ? Infinity : 1).map((value) => [name, value]));

function showIgnored() {
  const isIgnored = ([name], index, given) => !QUESTIONS.some(({ owns }) => owns(name))
    || (!REPEATABLE.includes(name.replace('top.', '')) && given.findIndex(([first]) => first === name) < index);
  const ignored = all().filter(isIgnored).map(([name, value]) => (value ? `${name}=${value}` : name));
  show('ignored', ...(ignored.length ? [element('p', 'warning', `The page ignores this part of its address: ${ignored.join(', ')}`)] : []));
}

// A question that was copied from the API comes after a question mark.
if (location.search) history.replaceState(null, '', `${location.pathname}#${new URLSearchParams([...new URLSearchParams(location.search), ...all()])}`);
addEventListener('hashchange', showIgnored);
showIgnored();
