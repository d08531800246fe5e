// Saves a table as the server writes it. A link could not carry the token, so the page fetches the file.

import { call } from './api.js';
import { byId, failure } from './view.js';

const KEEP_MILLIS = 60_000;
const SHOW_FAILURE_MILLIS = 10_000;

/** A null path takes the offer back. */
export function offerDownload(name, path) {
  const button = byId(`${name}-download`);
  button.hidden = !path;
  button.dataset.path = path ?? '';
}

async function download(path) {
  const { name, file } = await call(`${path}&format=csv`, async (response) => ({
    name: response.headers.get('Content-Disposition').match(/filename="(.*)"/)[1],
    file: await response.blob(),
  }));
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLIS);
}

document.addEventListener('click', async ({ target: button }) => {
  if (!button.matches('button.download') || button.ariaBusy === 'true') return;
  button.ariaBusy = 'true';
  try {
    await download(button.dataset.path);
  } catch (error) {
    const message = Object.assign(failure({ message: `The download failed: ${error.message}` }), { role: 'alert' });
    button.parentNode.after(message);
    setTimeout(() => message.remove(), SHOW_FAILURE_MILLIS);
  }
  button.ariaBusy = 'false';
});
