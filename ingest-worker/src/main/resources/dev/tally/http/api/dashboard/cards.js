// A chart with its total for each event.

import { Chart } from './chart.js';
import { byId, element, number, pair, percent } from './view.js';

const COLOURS = 8;

const add = (one, other) => one + other;

/** Names each counter's event, with its kind if there are several. */
export function namer(counters) {
  const severalKinds = new Set(counters.map(({ kind }) => kind)).size > 1;
  return ({ kind, event }) => (severalKinds ? `${kind}: ${event}` : event);
}

export class Cards {
  #place;
  #format;
  #shape = '';
  #cards = [];

  /** `format` words a count. */
  constructor(id, format = number) {
    this.#place = byId(id);
    this.#format = format;
  }

  /** The counters of one event share a card, as a line for each value of the field `by`. */
  show(counters, periods, by) {
    const events = new Map();
    for (const counter of counters) {
      const key = JSON.stringify([counter.kind, counter.event]);
      events.set(key, [...(events.get(key) ?? []), counter]);
    }
    const groups = [...events.values()];
    const name = namer(counters);
    // A value has one colour in all the cards.
    const values = by ? [...new Set(counters.map(({ split }) => split[by]))].sort() : [];
    const part = ({ split }) => ({ name: split[by], colour: `part-${values.indexOf(split[by]) % COLOURS}` });
    const shapes = groups.map((group) => [name(group[0]), by ? group.map(part) : []]);
    if (JSON.stringify(shapes) !== this.#shape) {
      this.#shape = JSON.stringify(shapes);
      this.#cards.forEach(({ chart }) => chart.destroy());
      this.#place.replaceChildren();
      this.#cards = shapes.map(([title, parts]) => this.#add(title, parts));
    }
    groups.forEach((group, index) => this.#fill(this.#cards[index], group, periods));
  }

  #add(title, parts) {
    const total = element('b', 'number');
    const place = element('div');
    const amounts = parts.map(() => element('span', 'number'));
    const legend = parts.map(({ name, colour }, index) => pair(element('span', `part ${colour}`, element('bdi', '', name)), amounts[index]));
    this.#place.append(element('article', '', pair(element('h3', '', element('bdi', '', title)), total), place, element('div', 'legend', ...legend)));
    return { total, amounts, chart: new Chart(place, { height: 150, format: this.#format, parts }) };
  }

  #fill({ total, amounts, chart }, group, periods) {
    const totals = group.map((counter) => counter.total);
    const sum = totals.reduce(add);
    const hasShares = sum > 0 && totals.every((each) => each >= 0);
    total.textContent = this.#format(sum);
    amounts.forEach((amount, index) => {
      amount.textContent = number(totals[index]) + (hasShares ? ` · ${percent(Number(totals[index]) / Number(sum))}` : '');
    });
    chart.show(periods, ...group.map(({ series }) => series));
  }
}
