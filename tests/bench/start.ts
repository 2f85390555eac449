import { setTimeout as delay } from 'node:timers/promises';
import { compare, GREETING, withRig } from './rig/rig.ts';
import { memoryMb } from './rig/usage.ts';

const SETTLE_MS = 2000;
const START = [
  { name: 'Start to an echoed key', unit: 'ms', ratio: 0.35 },
  { name: 'Start to the whole screen', unit: 'ms' },
];

async function idleMemory(screen) {
  await delay(SETTLE_MS);
  return [memoryMb(screen.pid)];
}

export function measure({ peers, runs }) {
  return withRig(peers, async ({ model, cairn, agents }) => {
    async function firstRequest(agent, ...flags) {
      const sizes = [];
      model.reply = ({ raw }) => sizes.push(raw.length / 1000) && { text: GREETING };
      await agent.headless(...flags);
      return sizes;
    }
    return [
      ...(await compare(agents, runs ?? 11, START, (agent) =>
        agent.onScreen((_, { echoMs, loadedMs }) => [echoMs, loadedMs]),
      )),
      ...(await compare(agents, runs ?? 11, [{ name: 'Headless "say hi"', unit: 'ms', ratio: 0.4 }], async (agent) => [
        await agent.headless(),
      ])),
      ...(await compare(agents, runs ?? 3, [{ name: 'Idle memory', unit: 'MB', ratio: 0.9 }], (agent) =>
        agent.onScreen(idleMemory),
      )),
      ...(await compare(agents, 1, [{ name: 'First request', unit: 'KB', limit: 9.5 }], firstRequest)),
      ...(await compare([cairn], 1, [{ name: 'First request, `lean`', unit: 'KB', limit: 3 }], (agent) =>
        firstRequest(agent, '--agent', 'lean'),
      )),
    ];
  });
}
