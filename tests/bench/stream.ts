import { setTimeout as delay } from 'node:timers/promises';
import { median } from './rig/report.ts';
import { compare, withRig } from './rig/rig.ts';
import { cpuMs, memoryMb } from './rig/usage.ts';

const BYTES = 100_000;
const LAST_LINE = 'That is the whole answer.';
/** Not a multiple of a likely frame time, so that keys fall at every point of a frame. */
const KEY_GAP_MS = 107;

const section = (n: number): string => `## Step ${n}: keep the queue bounded

The worker in \`src/queue-${n}.ts\` takes **one job at a time** and retries a failure up to ${n % 7} times. Without a bound, a slow consumer lets the queue grow until the process runs out of memory, so *the producer has to wait* whenever ${n * 8} jobs are pending.

- Read the limit from \`options.limit\`, and refuse anything below ${n}.
- Wake one waiting producer each time that a job ends.
- Keep the order in which the jobs arrived.

\`\`\`ts
export async function drain${n}(queue: Job[], limit = ${n * 8}): Promise<number> {
  let done = 0;
  // A failed job goes to the back, so that it cannot starve the others.
  for (const job of queue.splice(0, limit)) {
    try {
      await job.run({ attempt: job.attempts + 1, label: "step ${n}" });
      done += 1;
    } catch (error) {
      if (job.attempts < ${n % 7}) queue.push({ ...job, attempts: job.attempts + 1 });
      else throw new Error(\`Job \${job.id} failed\`, { cause: error });
    }
  }
  return done;
}
\`\`\`

`;

function answer(): string {
  let text = '';
  for (let n = 1; text.length < BYTES; n++) text += section(n);
  return text + LAST_LINE;
}

async function watch(screen) {
  const [cpuBefore, bytesBefore] = [cpuMs(screen.pid), screen.bytes];
  await screen.send('explain the queue');
  await screen.see('keep the queue bounded');
  let streaming = true;
  const ended = screen.see(LAST_LINE).finally(() => {
    streaming = false;
  });
  const echoes = [];
  let peak = 0;
  const typing = async () => {
    for (; streaming; await delay(KEY_GAP_MS)) {
      echoes.push(await screen.echo());
      peak = Math.max(peak, memoryMb(screen.pid, 'VmHWM'));
    }
  };
  await Promise.all([ended, typing()]);
  // Ending the turn is part of its cost.
  await delay(300);
  return [
    (cpuMs(screen.pid) - cpuBefore) / 1000,
    (screen.bytes - bytesBefore) / 1e6,
    Math.max(peak, memoryMb(screen.pid, 'VmHWM')),
    median(echoes),
  ];
}

export function measure({ peers, runs = 3 }) {
  return withRig(peers, ({ model, agents }) => {
    const paced = answer();
    model.reply = () => ({ paced });
    const rows = [
      { name: 'Streaming 100 KB: CPU', unit: 's', ratio: 0.25 },
      { name: 'Streaming 100 KB: bytes to the terminal', unit: 'MB', ratio: 0.1 },
      { name: 'Streaming 100 KB: peak memory', unit: 'MB', ratio: 0.5 },
      { name: 'Streaming 100 KB: key echo', unit: 'ms', ratio: 1 },
    ];
    return compare(agents, runs, rows, (agent) => agent.onScreen(watch));
  });
}
