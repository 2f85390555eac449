import os from 'node:os';
import { parseArgs } from 'node:util';
import { missed, table } from './rig/report.ts';

/** Each is a file here that exports `measure(options)`. */
const GROUPS = [
  'start',
  'stream',
  'steps',
  'growth',
  'endurance',
  'checkpoints',
  'copies',
  'parallel',
  'review',
  'search',
  'export',
  'server',
];
/** These need a live model, so they run only when named. */
const LIVE_GROUPS = ['meaning'];
const ALL_GROUPS = [...GROUPS, ...LIVE_GROUPS];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string' },
    peer: { type: 'string' },
    codex: { type: 'string' },
    'peer-node': { type: 'string', default: process.execPath },
  },
});
const unknown = positionals.find((name) => !ALL_GROUPS.includes(name));
if (unknown || process.platform !== 'linux') {
  console.error(unknown ? `No group is called ${unknown}. Choose from ${ALL_GROUPS.join(', ')}.` : 'This needs Linux.');
  process.exit(2);
}

const peers = { pi: values.peer && { script: values.peer, node: values['peer-node'] }, codex: values.codex };
const runs = Number(values.runs) || undefined;
const rows = [];
for (const group of positionals.length ? positionals : GROUPS) {
  const began = performance.now();
  try {
    rows.push(...(await (await import(`./${group}.ts`)).measure({ peers, runs })));
    console.error(`${group}: ${Math.round((performance.now() - began) / 1000)} s`);
  } catch (error) {
    console.error(`${group} FAILED: ${error.stack}`);
    process.exitCode = 1;
  }
}

const memory = Math.round(os.totalmem() / 2 ** 30);
console.log(
  `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${memory} GB, Linux, Node ${process.version}.`,
);
console.log(`\n${table(rows)}`);
process.exit(rows.some(missed) ? 1 : process.exitCode);
