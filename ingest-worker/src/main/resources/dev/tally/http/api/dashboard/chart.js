// A series, or a line for each of its parts, over labelled points, in the page's colours and at its place's width.

import uPlot from './uPlot.esm.js';
import { element } from './view.js';
import { compact, safe } from './words.js';

const MOST_BARS = 100;
const LABEL_WIDTH = 90;
const FONT = '11px system-ui, sans-serif';
const WHOLE_STEPS = Array.from({ length: 20 }, (unused, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();
const darkMode = matchMedia('(prefers-color-scheme: dark)');

const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** The first point, the last, and as many between them as have room for a label. */
function labelledPoints(points, width) {
  const gaps = Math.min(points - 1, Math.max(1, Math.floor(width / LABEL_WIDTH)));
  const stride = Math.ceil((points - 1) / gaps);
  return [...Array(points).keys()].filter((index) => index === points - 1 || index === 0 || (index % stride === 0 && points - 1 - index >= 0.8 * stride));
}

export class Chart {
  #labels = [];
  #cut = [];
  #place;
  #plot;
  #resizes;
  #redraw = () => this.#plot.redraw(false, true);

  /**
   * A live chart is a line without dates. `format` words the value under the pointer, and `tick` those of the axis.
   * A part has a name and a colour.
   */
  constructor(place, { height, format, tick = compact, live = false, parts = [] }) {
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
    this.#place = place;
    place.classList.add('chart');
    place.role = 'img';
    this.#plot = new uPlot({
      width: place.clientWidth,
      height,
      padding: [10, live ? 0 : 34, live ? 8 : 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { time: false, range: () => [-0.5, this.#labels.length - 0.5] },
        y: { range: (plot, min, max) => [Math.min(0, min), Math.max(1, max * 1.1)] },
      },
      axes: [
        {
          ...axis, show: !live, size: 24, grid: { show: false },
          splits: () => labelledPoints(this.#labels.length, place.clientWidth - LABEL_WIDTH),
          values: (plot, ticks) => ticks.map((index) => this.#labels[index].replace(/^\d+-(.*)T(.{5}).*/, '$1 $2')),
        },
        { ...axis, size: 50, space: 24, incrs: WHOLE_STEPS, grid: { stroke: colour('line'), width: 1 }, values: (plot, ticks) => ticks.map((value) => tick(value)) },
      ],
      series: [{}, ...(parts.length ? parts.map(ofPart) : [whole])],
      hooks: {
        draw: [(plot) => this.#fadeCutPeriods(plot), (plot) => this.#describe(plot)],
        setCursor: [({ cursor: { idx }, data }) => {
          const values = () => data.slice(1).map((each, index) => `${parts[index]?.name ?? ''} ${format(each[idx])}`);
          reading.textContent = data[1][idx] == null ? '' : safe(`${this.#labels[idx]}: ${values().join(', ')}`);
        }],
      },
    }, [[], ...(parts.length ? parts : [whole]).map(() => [])], place);
    place.append(reading);
    this.#resizes = new ResizeObserver(() => this.#plot.setSize({ width: place.clientWidth, height }));
    this.#resizes.observe(place);
    darkMode.addEventListener('change', this.#redraw);
  }

  /** `cut` has the labels of periods that are covered only in part. */
  show(labels, series, cut = []) {
    this.#labels = labels.map((label) => (cut.includes(label) ? `${label}*` : label));
    this.#cut = cut.map((label) => labels.indexOf(label));
    this.#plot.setData([labels.map((label, index) => index), ...series]);
  }

  #fadeCutPeriods(plot) {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.globalAlpha = 0.6;
    ctx.fillStyle = colour('card')();
    for (const index of this.#cut) ctx.fillRect(plot.valToPos(index - 0.5, 'x', true), bbox.top, bbox.width / this.#labels.length, bbox.height);
    ctx.restore();
  }

  /** Gives a screen reader the axes as they were drawn. */
  #describe({ axes }) {
    this.#place.ariaLabel = `Chart: ${axes.filter(({ show }) => show).map(({ _values: drawn }) => drawn?.join(', ')).join('; ')}`;
  }

  destroy() {
    darkMode.removeEventListener('change', this.#redraw);
    this.#resizes.disconnect();
    this.#plot.destroy();
  }
}
