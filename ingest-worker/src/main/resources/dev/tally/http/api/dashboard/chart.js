// A series, or a line for each of its parts, over labelled points, in the page's colours and at its place's width.

import uPlot from './uPlot.esm.js';
import { compact, element } from './view.js';

const MOST_BARS = 100;
const FONT = '11px system-ui, sans-serif';
const WHOLE_STEPS = [1, 2, 3, 5, 7, 14, 30, 60, 90, 120, 180, 365, 730, 1500, 3000, 10_000];
const darkMode = matchMedia('(prefers-color-scheme: dark)');

const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export class Chart {
  #labels = [];
  #plot;
  #resizes;
  #redraw = () => this.#plot.redraw(false, true);

  /** A live chart is a line without dates. `format` words the value under the pointer. A part has a name and a colour. */
  constructor(place, { height, format, live = false, parts = [] }) {
    const reading = element('span', 'reading');
    const bars = uPlot.paths.bars({ size: [0.7, 48] });
    const line = uPlot.paths.linear();
    const hasBars = () => !live && this.#labels.length <= MOST_BARS;
    const axis = { stroke: colour('quiet'), font: FONT, ticks: { show: false } };
    const whole = {
      stroke: colour('accent'),
      fill: () => colour('accent')() + (hasBars() ? 'aa' : '22'),
      points: { show: false },
      paths: (...args) => (hasBars() ? bars : line)(...args),
    };
    const ofPart = (part) => ({
      stroke: colour(part.colour),
      width: 1.5,
      points: { show: () => this.#labels.length === 1, size: 8 },
    });
    place.classList.add('chart');
    this.#plot = new uPlot({
      width: place.clientWidth,
      height,
      padding: [10, live ? 0 : 30, live ? 8 : 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { time: false, range: () => [-0.5, this.#labels.length - 0.5] },
        y: { range: (plot, min, max) => [Math.min(0, min), Math.max(1, max * 1.1)] },
      },
      axes: [
        {
          ...axis, show: !live, size: 24, space: 90, incrs: WHOLE_STEPS, grid: { show: false },
          values: (plot, ticks) => ticks.map((index) => this.#labels[index]?.replace(/^\d+-(.*)T(.{5}).*/, '$1 $2')),
        },
        { ...axis, size: 46, space: 24, grid: { stroke: colour('line'), width: 1 }, values: (plot, ticks) => ticks.map(compact) },
      ],
      series: [{}, ...(parts.length ? parts.map(ofPart) : [whole])],
      hooks: {
        setCursor: [({ cursor: { idx }, data }) => {
          const values = () => data.slice(1).map((each, index) => `${parts[index]?.name ?? ''} ${format(each[idx])}`);
          reading.textContent = data[1][idx] == null ? '' : `${this.#labels[idx]}: ${values().join(', ')}`;
        }],
      },
    }, [[], ...(parts.length ? parts : [whole]).map(() => [])], place);
    place.append(reading);
    this.#resizes = new ResizeObserver(() => this.#plot.setSize({ width: place.clientWidth, height }));
    this.#resizes.observe(place);
    darkMode.addEventListener('change', this.#redraw);
  }

  show(labels, ...series) {
    this.#labels = labels;
    this.#plot.setData([labels.map((label, index) => index), ...series]);
  }

  destroy() {
    darkMode.removeEventListener('change', this.#redraw);
    this.#resizes.disconnect();
    this.#plot.destroy();
  }
}
