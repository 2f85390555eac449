import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFailed, onTestFinished } from 'vitest';
import { z } from 'zod';
import { tempDir, writeFiles } from '../support/temp.ts';

const CAIRN = process.env.CAIRN_UNDER_TEST ?? fileURLToPath(new URL('../../dist/cairn.js', import.meta.url));
const { CAIRN_LIVE_URL: baseUrl = '', CAIRN_LIVE_MODEL: model = '' } = process.env;

const eventSchema = z.looseObject({ type: z.string() });
type Event = z.infer<typeof eventSchema>;

export interface Turn {
  code: number;
  /** All that the model said. */
  text: string;
  of(type: string): Event[];
}

interface LiveProject {
  /** One headless turn of the built command. */
  turn(prompt: string, ...flags: string[]): Promise<Turn>;
  /** The bytes of every file. */
  files(): Record<string, Buffer>;
}

/** A project with a home of its own, which knows only the live model. `settings` are that model's. */
export function liveProject(files: Record<string, string>, settings: { tools?: boolean } = {}): LiveProject {
  const root = tempDir();
  const [dir, home] = [path.join(root, 'shop'), path.join(root, 'home')];
  const live = { baseUrl, models: { [model]: { maxOutput: 256, ...settings } } };
  fs.mkdirSync(dir);
  writeFiles(dir, files);
  writeFiles(home, { 'config.json': { model: `live/${model}`, providers: { live } } });
  const env = { PATH: process.env.PATH, HOME: home, CAIRN_HOME: home, OLLAMA_HOST: baseUrl, LANG: 'C.UTF-8' };
  const log: string[] = [];
  onTestFailed(() => console.error(log.join('\n')));

  return {
    async turn(prompt, ...flags) {
      const args = [CAIRN, '--agent', 'lean', '--temperature', '0', '--max-steps', '4', '--json', ...flags];
      const child = spawn(process.execPath, [...args, '-p', prompt], {
        cwd: dir,
        env,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      const [out, err, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
      const lines = out.split('\n').filter(Boolean);
      const events = lines.map((line) => eventSchema.parse(JSON.parse(line)));
      const of = (type: string): Event[] => events.filter((event) => event.type === type);
      const said = of('text').reduce((all, { delta }) => all + delta, '');
      const shown = events.filter(({ type }) => !['text', 'reasoning', 'state'].includes(type));
      log.push(`> ${prompt}`, ...shown.map((event) => JSON.stringify(event)), said, err);
      return { code, text: said, of };
    },
    files() {
      const names = fs.readdirSync(dir, { recursive: true, encoding: 'utf8' });
      const plain = names.filter((name) => fs.statSync(path.join(dir, name)).isFile());
      return Object.fromEntries(plain.map((name) => [name, fs.readFileSync(path.join(dir, name))]));
    },
  };
}
