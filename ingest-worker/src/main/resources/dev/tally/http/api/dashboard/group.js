// The whole group, from /v1/status.

import { Chart } from './chart.js';
import { showRejects } from './rejects.js';
import { byId, element, empty, pair, show, table, withCode } from './view.js';
import { count, duration, mebibytes, number, percent } from './words.js';

const POINTS = 60;
/** Workers commit in batches, so a rate is taken over several readings. */
const RATE_READINGS = 5;

const perSecond = (rate) => `${number(rate)} records/s`;
const lagChart = new Chart(byId('lag-chart'), { height: 84, format: duration, tick: duration, live: true });
const rateChart = new Chart(byId('rate-chart'), { height: 84, format: perSecond, live: true });
const readings = [];

export function showVerdict(level, message) {
  byId('verdict').className = level;
  show('verdict', ...withCode(message));
}

export function showGroup(status) {
  show('store', `store ${status.store}${status.worker ? ` · worker ${status.worker}` : ''}`);
  showVerdict(status.verdict.level, status.verdict.message);
  const failures = status.findings.filter(({ level }) => level === 'failure').length;
  show('alarms', failures && status.verdict.level !== 'failure' ? `${count(failures, 'failed check')} below` : '');
  showFlow(status);
  showRecount(status.recount);
  const servers = status.servers.flatMap(server);
  show('redis', ...(servers.length ? servers : [element('p', 'figure failure', 'Unreachable')]));
  const partitions = table(partitionColumns(status.worker), status.partitions, partitionName);
  show('partitions', status.partitions.length ? partitions : empty('Not known just now: see the checks.'));
  show('checks', ...status.findings.map(({ level, message }) => element('li', '', element('b', level, level), element('p', '', ...withCode(message)))));
  showRejects(status.rejects);
}

function showRecount(recount) {
  byId('recount').hidden = !recount;
  if (!recount) return;
  show('recount-phase', `Now ${recount.phase}: ${recount.percent} %`);
  byId('recount-progress').value = recount.percent;
}

function showFlow({ time, partitions, workers }) {
  const sum = (field) => partitions.reduce((total, partition) => total + partition[field], 0);
  const known = partitions.length > 0;
  const reading = { time, offset: known ? sum('offset') : null, lag: known ? Math.max(...partitions.map((each) => each.lagSeconds)) : null };
  const earlier = readings.slice(-RATE_READINGS).find((each) => each.offset !== null && each.time < time);
  reading.rate = known && earlier ? Math.max(0, (1000 * (reading.offset - earlier.offset)) / (time - earlier.time)) : null;
  readings.push(reading);
  readings.splice(0, readings.length - POINTS);

  show('lag', known ? duration(reading.lag) : '–');
  show('waiting', known ? `${count(sum('lag'), 'record')} waiting` : 'Not known just now');
  show('rate', reading.rate === null ? '–' : perSecond(reading.rate));
  show('workers', workers === null ? 'Not known just now' : count(workers, 'worker'));
  const labels = readings.map((each) => new Date(each.time).toLocaleTimeString());
  lagChart.show(labels, [readings.map((each) => each.lag)]);
  rateChart.show(labels, [readings.map((each) => each.rate)]);
}

function server({ address, usedBytes, limitBytes, busy, aof, replicas, unreported }) {
  const known = (text, ...fields) => (fields.some((field) => unreported.includes(field)) ? 'unknown' : text);
  const limit = limitBytes ? `${percent(usedBytes / limitBytes)} of ${mebibytes(limitBytes)}` : 'none';
  const fact = (name, value) => pair(element('span', 'quiet', name), element('span', '', value));
  return [
    element('p', 'figure', known(mebibytes(usedBytes), 'used_memory')),
    element('p', 'quiet', address),
    fact('Memory limit', known(limit, 'used_memory', 'maxmemory')),
    fact('Busy', known(percent(busy), 'used_cpu_user')),
    fact('Durability', `AOF ${known(aof ? 'on' : 'off', 'aof_enabled')}, ${known(count(replicas, 'replica'), 'connected_slaves')}`),
  ];
}

function owner({ owner: name, state }, thisWorker) {
  if (state !== 'ok') return element('b', 'failure', `stopped: ${state}`);
  if (name === null) return element('span', 'warning', 'none');
  return name === thisWorker ? element('span', '', name, element('span', 'quiet', ' (this worker)')) : name;
}

const partitionName = (row) => `${row.topic}-${row.partition}`;

const partitionColumns = (thisWorker) => [
  ['Partition', '', partitionName],
  ['Lag', 'number', (row) => number(row.lag)],
  ['Waited', 'number', (row) => duration(row.lagSeconds)],
  ['Offset', 'number', (row) => number(row.offset)],
  ['Owner', 'name', (row) => owner(row, thisWorker)],
];
