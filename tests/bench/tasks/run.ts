import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { type Agent, ATTEMPTS, type Setup, setUp } from './agents.ts';
import { type Limits, type Step, startProxy, total } from './proxy.ts';
import type { Result } from './results.ts';
import { copyPart, grade, type Task } from './task.ts';

export interface RunOptions extends Setup, Limits {
  url: string;
  /** Emptied for each run. Its path is in the prompts, so keeping it keeps the server's cache. */
  scratch: string;
  out: string;
  /** Seconds. It only ends a run that hangs. */
  timeout: number;
}

/** Each reply, after the messages that the agent added since the reply before. */
function transcript(steps: Step[]): string {
  const parts = steps.map(({ request, reply, status, input, output }, index) => {
    const messages: { role: string; content: unknown }[] = Array.isArray(request.messages) ? request.messages : [];
    const added = messages
      .slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
      .map(({ role, content }) => `[${role}] ${typeof content === 'string' ? content : JSON.stringify(content)}`);
    const heading = `=== Step ${index + 1}: status ${status}, ${input} tokens in, ${output} out`;
    return [heading, ...added, `[assistant] ${reply}`].join('\n');
  });
  return parts.join('\n\n');
}

/** Every attempt's share, and one request to judge a tie. */
function forRace(limits: Limits): Limits {
  const { steps, outputTokens, replyTokens } = limits;
  return { ...limits, steps: steps * ATTEMPTS + 1, outputTokens: outputTokens * ATTEMPTS + replyTokens };
}

/** One agent on one task. Throws when the server failed it, since that says nothing about the agent. */
export async function run(agent: Agent, task: Task, options: RunOptions): Promise<Result> {
  const home = path.join(options.scratch, 'home');
  const dir = path.join(options.scratch, 'shop');
  for (const folder of [home, dir]) fs.rmSync(folder, { recursive: true, force: true });
  copyPart(task, 'starter', dir);
  const proxy = await startProxy(options.url, agent === 'race' ? forRace(options) : options);
  const { program, args, env } = setUp(agent, home, proxy.baseUrl, options);
  const began = performance.now();
  const child = spawn(program, [...args, task.task], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', SHELL: '/bin/bash', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: options.timeout * 1000,
  });
  proxy.limit.addEventListener('abort', () => child.kill());
  let printed = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => {
      printed += text;
    });
  const [code] = await once(child, 'close').finally(proxy.close);
  const seconds = Math.round((performance.now() - began) / 1000);

  const { steps, limit } = proxy;
  const { passed, feedback } = grade(task, dir);
  const file = path.join(options.out, `${agent}-${task.name}`);
  fs.writeFileSync(`${file}.json`, JSON.stringify(steps, null, 2));
  fs.writeFileSync(`${file}.txt`, `${transcript(steps)}\n\n=== Printed\n${printed}\n=== Grader\n${feedback}`);
  // A limit cuts off whatever a race's other attempts were asking for.
  const broken = steps.at(-1)?.status === 0 && !limit.aborted;
  if (broken || !steps.some(({ status }) => status === 200))
    throw new Error(`${agent} got no answer from ${options.url} on ${task.name}. See ${file}.txt.`);
  const unlimited = child.killed ? 'timeout' : code === 0 ? 'finished' : `exit ${code}`;
  return {
    agent,
    task: task.name,
    passed,
    ended: limit.aborted ? `out of ${limit.reason}` : unlimited,
    steps: steps.length,
    input: total(steps, 'input'),
    output: total(steps, 'output'),
    seconds,
  };
}
