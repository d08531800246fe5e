// The last half hour of all entities, by the minute. Only a store that keeps minutes has it.

import { ask, pathOf } from './api.js';
import { Cards, largest } from './cards.js';
import { offerDownload } from './download.js';
import { refresher } from './refresh.js';
import { store, updateStore } from './store.js';
import { byId, empty, failure, shortfalls, show } from './view.js';

const MINUTES = 30;
const PARAMETERS = [['all', true], ['last', `${MINUTES}min`], ['step', 'minute']];
const EVENTS = 4;
const REFRESH_MILLIS = 2000;

const cards = new Cards('live-cards', { height: 110 });
offerDownload('live', pathOf('counts', PARAMETERS));

export const showLive = refresher('live', {
  async load() {
    await updateStore();
    byId('live').hidden = store.recentMinutes < MINUTES;
    return byId('live').hidden ? null : ask('counts', PARAMETERS);
  },
  show(answer) {
    if (!answer) return REFRESH_MILLIS;
    const { counters } = answer.sum;
    show('live-notes', ...shortfalls(answer), ...(counters.length ? [] : [empty('Nothing has been counted in this time.')]));
    cards.show(largest(counters, EVENTS), answer);
    return REFRESH_MILLIS;
  },
  fail(error) {
    show('live-notes', failure(error));
    cards.clear();
  },
});
