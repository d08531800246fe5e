// A chart with its total for each event.

import { Chart } from './chart.js';
import { patchChildren } from './patch.js';
import { cutPeriods } from './periods.js';
import { byId, element, note, pair } from './view.js';
import { number, percent } from './words.js';

/** With more values than colours, the smallest share the last. */
const COLOURS = 8;
const REST = `part-${COLOURS - 1}`;

const add = (one, other) => one + other;
const totalOf = (counters) => counters.map(({ total }) => total).reduce(add);
const seriesOf = (counters) => counters.map(({ series }) => series).reduce((sums, series) => sums.map((sum, index) => sum + series[index]));
const setText = (place, text) => patchChildren(place, [new Text(text)]);

/** Names each counter's event, with its kind if there are several. */
export function namer(counters) {
  const severalKinds = new Set(counters.map(({ kind }) => kind)).size > 1;
  return ({ kind, event }) => (severalKinds ? `${kind}: ${event}` : event);
}

/** The counters with the highest totals, in the order in which they came. */
export function largest(counters, limit) {
  const kept = counters.toSorted((one, other) => Number(other.total) - Number(one.total)).slice(0, limit);
  return counters.filter((counter) => kept.includes(counter));
}

/** Gives each counter's colour. A value has one colour in all the cards. */
function colourer(counters, by) {
  const values = [...Map.groupBy(counters, ({ split }) => split[by])].map(([value, own]) => ({ value, total: totalOf(own) }));
  const coloured = largest(values, values.length > COLOURS ? COLOURS - 1 : COLOURS).map(({ value }) => value).sort();
  return ({ split }) => (coloured.includes(split[by]) ? `part-${coloured.indexOf(split[by])}` : REST);
}

export class Cards {
  #place;
  #format;
  #height;
  #shape = '';
  #cards = [];
  #footnote = note('');

  /** `format` words a count. */
  constructor(id, { format = number, height = 150 } = {}) {
    this.#place = byId(id);
    this.#format = format;
    this.#height = height;
    this.#place.after(this.#footnote);
  }

  clear() {
    this.show([], {});
  }

  /** The counters of one event share a card, as a line for each value of the field `by`. */
  show(counters, answer, by) {
    const name = namer(counters);
    const colourOf = by ? colourer(counters, by) : () => '';
    const events = [...Map.groupBy(counters, name)].map(([title, own]) => ({ title, lines: [...Map.groupBy(own, colourOf)] }));
    const part = ([colour, own]) => ({ colour, name: own.length > 1 ? `${own.length} smaller ones` : own[0].split[by] });
    const shapes = events.map(({ title, lines }) => [title, by ? lines.map(part) : []]);
    if (JSON.stringify(shapes) !== this.#shape) {
      this.#shape = JSON.stringify(shapes);
      this.#cards.forEach(({ chart }) => chart.destroy());
      this.#place.replaceChildren();
      this.#cards = shapes.map(([title, parts]) => this.#add(title, parts));
    }
    const cut = counters.length ? cutPeriods(answer) : [];
    setText(this.#footnote, cut.length ? `* The range covers only part of ${cut.join(' and ')}.` : '');
    events.forEach(({ lines }, index) => {
      const { total, legend, chart } = this.#cards[index];
      const sum = totalOf(lines.flatMap(([, own]) => own));
      setText(total, this.#format(sum));
      patchChildren(legend, by ? legendOf(lines, by, sum) : []);
      chart.show(answer.periods, lines.map(([, own]) => seriesOf(own)), cut);
    });
  }

  #add(title, parts) {
    const total = element('b', 'number');
    const place = element('div');
    const legend = element('div', 'legend');
    this.#place.append(element('article', '', pair(element('h3', '', element('bdi', '', title)), total), place, legend));
    return { total, legend, chart: new Chart(place, { height: this.#height, format: this.#format, parts }) };
  }
}

/** A row for each line. Values that share a line are listed under it. */
function legendOf(lines, by, sum) {
  const hasShares = sum > 0 && lines.every(([, own]) => own.every(({ total }) => total >= 0));
  const row = (style, name, total) => pair(
    element('span', style, element('bdi', '', name)),
    element('span', 'number', number(total) + (hasShares ? ` · ${percent(Number(total) / Number(sum))}` : '')),
  );
  return lines.toSorted(([one], [other]) => one.localeCompare(other)).flatMap(([colour, own]) => (own.length === 1
    ? [row(`part ${colour}`, own[0].split[by], own[0].total)]
    : [row(`part ${colour}`, `${own.length} smaller ones`, totalOf(own)), ...own.map(({ split, total }) => row('member quiet', split[by], total))]));
}
