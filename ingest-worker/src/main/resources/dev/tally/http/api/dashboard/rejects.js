// The records that were rejected: how many for each reason, and the latest with what may name their producer.

import { element, empty, note, show, table, withCode } from './view.js';
import { count, number } from './words.js';

export function showRejects(rejects) {
  if (!rejects) {
    show('reject-counts');
    return show('rejects', empty('Not known just now: see the checks.'));
  }
  const reasons = Object.entries(rejects.byReason).map(([reason, amount]) => `${number(amount)} ${reason}`);
  const total = `${rejects.complete ? '' : 'At least '}${count(rejects.records, 'record')} in the last hour`;
  show('reject-counts', ...(rejects.latest.length ? [note(reasons.length ? `${total}: ${reasons.join(', ')}` : total)] : []));
  show('rejects', rejects.latest.length ? table(COLUMNS, rejects.latest, place) : empty('No record has been rejected.'));
}

const place = (row) => `${row.topic}-${row.partition} at ${row.offset}`;

function contents({ value, key, headers }) {
  const parts = [['Value', value], ['Key', key], ...headers.map((header) => ['Header', header])].filter(([, text]) => text);
  return element('div', '', ...parts.map(([name, text]) => element('p', '', element('span', 'quiet', `${name} `), element('code', '', element('bdi', '', text)))));
}

const COLUMNS = [
  ['When', '', (row) => new Date(row.time).toLocaleString()],
  ['Record', '', place],
  ['Reason', '', (row) => row.reason],
  ['Detail', 'prose', (row) => element('span', '', ...withCode(row.detail))],
  ['Contents', 'prose', contents],
];
