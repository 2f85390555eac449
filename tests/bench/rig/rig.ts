import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { packageRoot } from '../../../src/config/package-root.ts';
import { serveModel } from './model.ts';
import { median, type Row } from './report.ts';
import { Screen } from './screen.ts';

export const SOURCES = 100;
export const GREETING = 'Hello from the model.';

export const sourceName = (index: number): string => `src/part-${index}.js`;

/** About 1 KB. */
const source = (index: number): string =>
  Array.from({ length: 20 }, (_, line) => `export const part${index}Line${line} = (value) => value + ${line};\n`).join(
    '',
  );

export function write(file: string, body: string | object): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof body === 'string' ? body : JSON.stringify(body));
}

/** One agent, with a home of its own that knows only the loopback model. */
function contestant(name: string, command: string[], home: string, dir: string, variables: Record<string, string>) {
  fs.mkdirSync(path.join(home, 'tmp'), { recursive: true });
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: path.join(home, 'tmp'),
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    COLORTERM: 'truecolor',
    ...variables,
  };
  return {
    name,
    env,

    /** Resolves to the milliseconds that a headless run took to print the greeting and end. */
    async headless(...flags: string[]): Promise<number> {
      const [program, ...args] = [...command, ...flags, name === 'codex' ? 'exec' : '-p', 'say hi'];
      const began = performance.now();
      const run = promisify(execFile)(program, args, { cwd: dir, env, timeout: 60_000 });
      run.child.stdin.end();
      const { stdout, stderr } = await run;
      if (!stdout.includes(GREETING)) throw new Error(`No answer was printed:\n${stdout}${stderr}`);
      return performance.now() - began;
    },

    /** Runs the full-screen app for as long as `use(screen, { echoMs, loadedMs })` takes. */
    async onScreen(use, args: string[] = []) {
      const screen = new Screen([...command, ...args], dir, env);
      // Codex takes an Enter that closely follows text for part of a paste.
      if (name === 'codex') screen.pauseMs = 300;
      try {
        return await use(screen, await screen.ready('mock'));
      } finally {
        await screen.close();
      }
    },
  };
}

function setUpCairn(home: string, dir: string, baseUrl: string) {
  const mock = { wire: 'chat', baseUrl, apiKeyEnv: 'MOCK_KEY' };
  write(path.join(home, '.config/cairn/config.json'), { model: 'mock/mock', providers: { mock } });
  const command = [process.execPath, path.join(packageRoot(), 'dist/cairn.js')];
  return contestant('cairn', command, home, dir, { MOCK_KEY: 'x', OLLAMA_HOST: baseUrl });
}

function setUpPi(home: string, dir: string, baseUrl: string, { node, script }) {
  const mock = { baseUrl, api: 'openai-completions', apiKey: 'x', models: [{ id: 'mock' }] };
  write(path.join(home, '.pi/agent/models.json'), { providers: { mock } });
  write(path.join(home, '.pi/agent/settings.json'), { defaultProvider: 'mock', defaultModel: 'mock' });
  const variables = { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' };
  return contestant('pi', [node, path.resolve(script)], home, dir, variables);
}

function setUpCodex(home: string, dir: string, baseUrl: string, program: string) {
  write(
    path.join(home, '.codex/config.toml'),
    `model = "mock"
    model_provider = "mock"
    check_for_update_on_startup = false
    analytics.enabled = false
    features = { plugins = false, apps = false }
    model_providers.mock = { name = "loopback", base_url = "${baseUrl}", wire_api = "responses" }
    projects.${JSON.stringify(dir)}.trust_level = "trusted"`,
  );
  return contestant('codex', [path.resolve(program)], home, dir, {});
}

function setUpProject(dir: string, env: Record<string, string>): void {
  for (let index = 0; index < SOURCES; index++) write(path.join(dir, sourceName(index)), source(index));
  const commit = 'git -c user.name=bench -c user.email=bench@example.invalid commit -qm start';
  execFileSync('sh', ['-c', `git init -q -b trunk && git add -A && ${commit}`], { cwd: dir, env });
}

/** A turn each way, so that whatever an agent caches on its first run is there. */
async function warm(agent): Promise<void> {
  await agent.headless();
  await agent.onScreen(async (screen: Screen) => {
    await screen.send('say hi');
    await screen.see(GREETING);
  });
}

/** Gives `use` a small git repository, a model that greets, and Cairn and any peers, each warmed. */
export async function withRig<Result>({ pi, codex } = {}, use: (rig) => Promise<Result>): Promise<Result> {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-bench-')));
  const dir = path.join(root, 'shop');
  const model = await serveModel();
  model.reply = () => ({ text: GREETING });
  try {
    const cairn = setUpCairn(path.join(root, 'cairn'), dir, model.baseUrl);
    const agents = [cairn];
    if (pi) agents.push(setUpPi(path.join(root, 'pi'), dir, model.baseUrl, pi));
    if (codex) agents.push(setUpCodex(path.join(root, 'codex'), dir, model.baseUrl, codex));
    setUpProject(dir, cairn.env);
    for (const agent of agents) await warm(agent);
    return await use({ dir, model, cairn, agents });
  } finally {
    model.close();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

/** Runs `trial`, which gives one figure for each of `rows`, on each agent by turns. Resolves to the medians. */
export async function compare(agents, runs: number, rows: Omit<Row, 'value'>[], trial): Promise<Row[]> {
  const results = agents.map(() => []);
  for (let run = 0; run < runs; run++)
    for (const [index, agent] of agents.entries()) results[index].push(await trial(agent));
  return rows.map((row, column) => {
    const medians = results.map((trials, index) => [agents[index].name, median(trials.map((each) => each[column]))]);
    const { cairn, pi, codex } = Object.fromEntries(medians);
    return { ...row, value: cairn, peer: pi, codex };
  });
}
