import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { AGENTS } from './agents.ts';
import { loadResults, saveResults, tables } from './results.ts';
import { run } from './run.ts';
import { loadTasks, type Task } from './task.ts';

const count = (usual: number): z.ZodDefault<z.ZodCoercedNumber> => z.coerce.number().int().positive().default(usual);
const list = z.string().transform((text) => text.split(','));
const file = z.string('is required').transform((given) => path.resolve(process.env.INIT_CWD ?? '', given));

const flagsSchema = z.object({
  out: file,
  agents: list.pipe(z.array(z.enum(AGENTS))).optional(),
  tasks: list.optional(),
  cairn: file.default(path.resolve('dist/cairn.js')),
  peer: file.optional(),
  'peer-node': file.default(process.execPath),
  window: count(8192),
  steps: count(6),
  'reply-tokens': count(256),
  'output-tokens': count(512),
  temperature: z.coerce.number().min(0).max(2).default(0),
  timeout: count(1800),
});

function readFlags(): z.infer<typeof flagsSchema> {
  const options = Object.fromEntries(Object.keys(flagsSchema.shape).map((name) => [name, { type: 'string' as const }]));
  const { data, error } = flagsSchema.safeParse(parseArgs({ options }).values);
  if (data) return data;
  throw new Error(error.issues.map((issue) => `--${String(issue.path[0])}: ${issue.message}`).join('\n'));
}

function chooseTasks(prefixes: string[] = ['']): Task[] {
  const tasks = loadTasks();
  const unknown = prefixes.find((prefix) => !tasks.some(({ name }) => name.startsWith(prefix)));
  if (unknown)
    throw new Error(`No task starts with ${unknown}. There are ${tasks.map(({ name }) => name).join(', ')}.`);
  return tasks.filter(({ name }) => prefixes.some((prefix) => name.startsWith(prefix)));
}

async function main(): Promise<void> {
  const { CAIRN_LIVE_URL: url, CAIRN_LIVE_MODEL: model } = process.env;
  if (!url || !model) throw new Error('Set CAIRN_LIVE_URL and CAIRN_LIVE_MODEL: see docs/local-models.md.');
  const flags = readFlags();
  const { out, cairn, peer = '', 'peer-node': peerNode, window, steps, temperature, timeout } = flags;
  const agents = flags.agents ?? AGENTS.filter((agent) => agent !== 'race' && (peer || agent !== 'pi'));
  if (agents.includes('pi') && !peer) throw new Error('To run pi, give its script with --peer.');
  const tasks = chooseTasks(flags.tasks);
  const conditions = {
    model,
    window,
    steps,
    temperature,
    replyTokens: flags['reply-tokens'],
    outputTokens: flags['output-tokens'],
  };
  const results = loadResults(out, conditions);

  fs.mkdirSync(out, { recursive: true });
  // Not under `out`, where an agent would find the instructions of any repository around it. A random name would
  // change the prompts, and with them the replies. Making it fails if another run, or another user, has it.
  const scratch = path.join(fs.realpathSync(os.tmpdir()), 'cairn-tasks');
  if (fs.existsSync(scratch)) throw new Error(`${scratch} exists. Remove it, unless another run is under way.`);
  fs.mkdirSync(scratch, { mode: 0o700 });
  process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

  // An agent's runs are together, so that the server reads its system prompt once.
  for (const agent of agents)
    for (const task of tasks) {
      if (results.some((result) => result.agent === agent && result.task === task.name)) continue;
      const result = await run(agent, task, { ...conditions, url, cairn, peer, peerNode, scratch, out, timeout });
      results.push(result);
      saveResults(out, conditions, results);
      console.error(`${agent} ${task.name}: ${result.passed ? 'pass' : 'fail'}, ${result.ended}, ${result.seconds} s`);
    }
  console.log(tables(results));
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
