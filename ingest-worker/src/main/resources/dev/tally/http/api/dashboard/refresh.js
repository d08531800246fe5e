// Keeps a section of the page current while the page is in view.

import { byId } from './view.js';

const REFRESH_MILLIS = 5000;

/**
 * Gives a function that starts the section afresh, and marks it as loading until it has an answer.
 * `load` asks, and only the answer to the latest question reaches `show` or `fail`. `show` may give the time until the next.
 */
export function refresher(id, { load, show, fail }) {
  let latest = 0;
  let timer;
  async function refresh(isNew) {
    clearTimeout(timer);
    const turn = ++latest;
    let wait;
    if (isNew) byId(id).ariaBusy = 'true';
    if (isNew || !document.hidden) {
      const render = await load().then((answer) => () => show(answer), (error) => () => fail(error));
      if (turn !== latest) return;
      byId(id).ariaBusy = 'false';
      wait = render();
    }
    timer = setTimeout(refresh, wait ?? REFRESH_MILLIS, false);
  }
  return () => refresh(true);
}
