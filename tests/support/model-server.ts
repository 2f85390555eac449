import { expect, onTestFinished } from 'vitest';
import { serveModel } from './model/server.ts';

/**
 * The scripted model of `model/server.ts`. When the test ends it closes, and fails the test if it saw a request
 * that a real provider would reject. With `autoClose: false` both are left to the caller.
 */
export async function startModel({ autoClose = true } = {}) {
  const model = await serveModel();
  if (autoClose)
    onTestFinished(() => {
      model.close();
      expect(model.faults, 'requests that a real provider would reject').toEqual([]);
    });
  return model;
}

export const call = (name, args) => ({ calls: [[name, args]] });
export const write = (path, content) => call('write', { path, content });

/** A reply that the model keeps back until `release` is called. */
export function held(reply) {
  let release = (_?) => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return Object.assign(() => released.then(() => reply), { release });
}

export const bash = (command, more = {}) => call('bash', { command, ...more });
export const edit = (path, old_string, new_string) => call('edit', { path, edits: [{ old_string, new_string }] });
