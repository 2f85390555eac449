import { compare, SOURCES, sourceName, withRig } from './rig/rig.ts';

const DONE = 'I have read them all.';

async function readAll(model, screen) {
  const requests = [];
  model.reply = (request) => {
    const index = requests.push(request) - 1;
    return index < SOURCES ? { calls: [['read', { path: sourceName(index) }]] } : { text: DONE };
  };
  await screen.send('read every file');
  await screen.see(DONE);
  const last = requests.at(-1).raw.toString();
  for (let index = 0; index < SOURCES; index++)
    if (!last.includes(`part${index}Line19`)) throw new Error(`${sourceName(index)} never reached the model.`);
  return [requests.slice(1).reduce((total, { waitedMs }) => total + waitedMs, 0) / SOURCES];
}

export function measure({ peers, runs = 5 }) {
  const row = { name: 'One step of a 100-step read loop', unit: 'ms', ratio: 0.6 };
  // Codex has no tool that reads a file.
  return withRig({ pi: peers.pi }, ({ model, agents }) =>
    compare(agents, runs, [row], (agent) => agent.onScreen((screen) => readAll(model, screen))),
  );
}
