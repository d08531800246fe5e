// Builds elements. Whatever is passed in becomes a text node with its controls spelled out, never markup.

import { patchChildren } from './patch.js';
import { safe } from './words.js';

export const byId = (id) => document.getElementById(id);

const asNode = (child) => (child instanceof Node ? child : new Text(safe(String(child))));

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.map(asNode));
  return made;
}

export const show = (id, ...children) => patchChildren(byId(id), children.map(asNode));

export const empty = (text) => element('p', 'empty', text);

export const note = (text) => element('p', 'quiet', text);

export const pair = (left, right) => element('div', 'pair', left, right);

export const link = (href, text) => Object.assign(element('a', '', element('bdi', '', text)), { href });

/** The server's messages have commands between backticks. */
export const withCode = (message) => message.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element('code', '', part) : part));

export const failure = ({ message }) => element('p', 'failure', ...withCode(message));

/** Warnings for what an answer says that it may lack. */
export const shortfalls = ({ incomplete, unknownEvents = [] }) => [
  ...incomplete.map(({ message }) => `May be incomplete: ${message}`),
  ...unknownEvents.map(({ message }) => message),
].map((message) => element('p', 'warning', ...withCode(message)));

/** Each column is a heading, a class, and a function from a row to its cell. `key` tells a row from the others. */
export function table(columns, rows, key) {
  const head = element('tr', '', ...columns.map(([heading, style]) => element('th', style, heading)));
  const withData = (made, data) => (Object.assign(made.dataset, data), made);
  const line = (row, index) => {
    const cells = columns.map(([heading, style, cell]) => withData(element('td', style, cell(row, index)), { heading }));
    return withData(element('tr', '', ...cells), { key: key(row) });
  };
  return element('table', '', element('thead', '', head), element('tbody', '', ...rows.map(line)));
}
