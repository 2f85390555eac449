import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { LiveCairn } from '../../src/runtime/cairn.ts';
import { startModel } from './model-server.ts';
import { tempDir, writeFiles } from './temp.ts';

export const CAIRN = process.env.CAIRN_UNDER_TEST ?? fileURLToPath(new URL('../../dist/cairn.js', import.meta.url));
export const KEY = 'test-key-0123456789';

/** Sorts one turn's events for asserting on. `results` are in the order of `calls`. */
function digest(events) {
  const of = (type) => events.filter((event) => event.type === type);
  const calls = of('tool_call');
  return {
    events,
    of,
    calls,
    results: calls.map((call) => of('tool_result').find((result) => result.id === call.id)),
    text: of('text').reduce((text, event) => text + event.delta, ''),
    notices: of('notice').map((event) => event.text),
    id: of('session')[0]?.id,
    done: of('done').at(-1),
  };
}

/**
 * A project called `shop`, with a home and a scripted model of its own. The providers `chat`,
 * `responses` and `messages` speak one wire each, and the model is `chat/scripted`.
 */
export async function project({ files = {}, settings = {}, provider = {}, git = false } = {}) {
  const root = tempDir();
  const [dir, home] = [path.join(root, 'shop'), path.join(root, 'home')];
  const model = await startModel();
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    CAIRN_HOME: path.join(home, 'cairn'),
    OLLAMA_HOST: model.origin,
    // The scripted model has nothing at these addresses, and the usual ones are never tried.
    LLAMACPP_BASE_URL: `${model.origin}/absent`,
    LMSTUDIO_BASE_URL: `${model.origin}/absent`,
    TEST_KEY: KEY,
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const endpoint = (wire) => ({ wire, baseUrl: `${model.origin}/v1`, apiKeyEnv: 'TEST_KEY', ...provider });
  const providers = { chat: endpoint('chat'), responses: endpoint('responses'), messages: endpoint('anthropic') };
  const settingsFile = path.join(env.CAIRN_HOME, 'config.json');
  fs.mkdirSync(dir);
  writeFiles(dir, { ...files, [settingsFile]: { model: 'chat/scripted', providers, ...settings } });

  // It blocks this process, and the scripted model with it, so it cannot run a turn.
  const sh = (command) => execFileSync('bash', ['-c', command], { cwd: dir, env, encoding: 'utf8' });
  const commit = (message) =>
    sh(
      `git add -A && git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m '${message}'`,
    );
  if (git) {
    sh('git init -q -b trunk');
    commit('start');
  }

  /** Starts the built command. Its output so far is in `out` and `err`; `exited` resolves at its end. */
  function start(args, { input, cwd = dir, env: more = {} } = {}) {
    const stdio = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
    const child = Object.assign(spawn(process.execPath, [CAIRN, ...args], { cwd, env: { ...env, ...more }, stdio }), {
      out: '',
      err: '',
    });
    // `input: null` leaves stdin open for the test to write to.
    if (input != null) child.stdin.on('error', () => {}).end(input);
    for (const [stream, field] of [
      [child.stdout, 'out'],
      [child.stderr, 'err'],
    ])
      stream.setEncoding('utf8').on('data', (text) => {
        child[field] += text;
      });
    child.exited = new Promise((resolve) =>
      child.on('close', (code) => resolve({ code, out: child.out, err: child.err })),
    );
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await child.exited;
    });
    return child;
  }

  const run = (args, options) => start(args, options).exited;

  /** Runs the command, which must succeed, and returns its stdout. */
  async function ok(args, options) {
    const { code, out, err } = await run(args, options);
    expect(code, `cairn ${args.join(' ')}\n${err}`).toBe(0);
    return out;
  }

  return {
    root,
    dir,
    home,
    env,
    model,
    settingsFile,
    sh,
    commit,
    start,
    run,
    ok,
    at: (file) => path.resolve(dir, file),
    has: (file) => fs.existsSync(path.resolve(dir, file)),
    read: (file, encoding = 'utf8') => fs.readFileSync(path.resolve(dir, file), encoding),
    write: (file, body) => writeFiles(dir, { [file]: body }),
    json: async (...args) => JSON.parse(await ok([...args, '--json'])),
    /** The body of the latest request. */
    sent: () => model.requests.at(-1).raw,

    /** One headless turn of the built command. */
    async turn(script, flags = ['--yes'], prompt = 'do the task') {
      model.script = [...script];
      const result = await run([...flags, '--json', '-p', prompt]);
      const lines = result.out.split('\n').filter(Boolean);
      return { ...result, ...digest(lines.map((line) => JSON.parse(line))) };
    },

    /** The engine in this process, which is much quicker than `turn`. */
    open(defaults = {}, options = {}) {
      const cairn = new LiveCairn({ cwd: dir, env, defaults: { attended: false, ...defaults }, ...options });
      onTestFinished(() => cairn.close());
      return cairn;
    },

    /** One turn of an open conversation. `answer` is given each question, and may return an Answer. */
    async talk(session, script, { prompt = 'do the task', answer } = {}) {
      model.script = [...script];
      const events = [];
      const stop = session.subscribe(async (event) => {
        events.push(event);
        const reply = event.type === 'approval' && (await answer?.(event.question));
        if (reply) session.send({ type: 'answer', id: event.id, answer: reply });
      });
      await session.finish({ type: 'prompt', message: await session.compose(prompt) });
      stop();
      return digest(events);
    },
  };
}
