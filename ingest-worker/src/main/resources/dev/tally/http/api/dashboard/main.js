// Asks for the token if need be, and then keeps the page current.

import { ask, get, hasToken, setToken } from './api.js';
import { showGroup, showVerdict } from './group.js';
import { showLive } from './live.js';
import { lookUp } from './lookup.js';
import { showTop } from './top.js';
import { byId } from './view.js';

const REFRESH_MILLIS = 1000;
/** A frozen worker takes the connection, and never answers. */
const SILENCE_MILLIS = 3000;
const main = document.querySelector('main');

function open() {
  if (!main.hidden) return;
  main.hidden = false;
  byId('sign-in').hidden = true;
  showLive();
  lookUp();
  showTop();
}

function askForToken() {
  main.hidden = true;
  byId('sign-in').hidden = false;
  byId('wrong-token').hidden = !hasToken();
  byId('token').select();
  showVerdict('quiet', 'Locked');
}

// `tally serve` has counts, but knows nothing of Kafka.
async function showCountsAlone() {
  const failure = await ask('counts', [['all', true], ['last', '1d']]).then(() => null, (error) => error);
  if (failure?.status === 401) return askForToken();
  document.querySelectorAll('.of-group').forEach((part) => (part.hidden = true));
  showVerdict('quiet', 'Counts only: a worker shows lag');
  open();
}

function showStale(level, message) {
  main.classList.add('stale');
  showVerdict(level, message);
}

async function askForStatus() {
  const warn = () => main.classList.contains('stale') || showStale('warning', 'This worker is slow to answer, so these figures may be old');
  const silence = setTimeout(warn, SILENCE_MILLIS);
  return get('v1/status').finally(() => clearTimeout(silence));
}

async function refresh() {
  try {
    if (main.hidden || !document.hidden) {
      const status = await askForStatus();
      open();
      main.classList.remove('stale');
      showGroup(status);
    }
  } catch (error) {
    if (error.status === 401) return askForToken();
    if (error.status === 404) return showCountsAlone();
    showStale('failure', `${error.message}. Trying again…`);
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

byId('sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  setToken(byId('token').value.trim());
  byId('sign-in').hidden = true;
  refresh();
});
refresh();
