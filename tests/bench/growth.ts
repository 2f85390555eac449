import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { userPaths } from '../../src/config/paths.ts';
import { userMessage } from '../../src/protocol/messages.ts';
import { Database } from '../../src/store/database.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { Sessions } from '../../src/store/sessions.ts';
import { median } from './rig/report.ts';
import { withRig, write } from './rig/rig.ts';

const QUICK_MS = 100;
/** A quick typist's gap between keys. */
const KEY_GAP_MS = 100;
/** It has no limit, since every file must be visited. It is read in the background. */
const WHOLE_LIST = '`@` in # files: the whole list';

/** Saves `count` sessions of `messages` messages each. */
function seed({ cairn, dir }, count: number, messages: number): void {
  const db = new Database(userPaths(cairn.env).database, MIGRATIONS);
  db.transaction(() => {
    for (let number = 1; number <= count; number++) {
      const session = new Sessions(db).draft(dir, dir);
      for (let at = 2; at <= messages; at += 2) {
        session.append(userMessage(`Task ${number} of ${count}: mend the queue`));
        const text = `The **queue** needs a bound.\n\n\`\`\`js\nconst limit = ${at};\n\`\`\`\n\nThat was message ${at}.`;
        session.append({ role: 'assistant', content: [{ type: 'text', text }], stop: 'end' });
      }
      session.close();
    }
  });
  db.close();
}

async function since(began: number, screen, text: string): Promise<number> {
  return (await screen.see(text)) - began;
}

/** A run's first `@` has to list the files. Then a name is typed, and the slowest of its keys counts. */
async function mention(screen, size: number): Promise<number[]> {
  const began = performance.now();
  screen.type('@');
  const first = await since(began, screen, 'lib/');
  const whole = (await screen.lose('Listing files')) - began;
  const keys = [];
  let typed = '@';
  for (const key of `widget${size - 1}`) {
    await delay(KEY_GAP_MS);
    typed += key;
    screen.type(key);
    keys.push(await since(performance.now(), screen, typed));
  }
  await screen.see(`/widget${size - 1}.ts`);
  return [first, Math.max(...keys), whole];
}

/** The first key follows Ctrl+F at a typist's pace, and the last leaves only the oldest answer. */
async function find(screen, size: number): Promise<number[]> {
  await screen.see(`That was message ${size}.`);
  screen.type('\x06');
  const keys = [];
  let typed = '';
  // A space shows nothing to wait for, so it goes with the key after it.
  for (const key of [...'message', ' 2', '.']) {
    await delay(KEY_GAP_MS);
    typed += key;
    screen.type(key);
    keys.push(await since(performance.now(), screen, `/ ${typed}`));
  }
  await screen.see('Find 1 of 1 ');
  await screen.see('That was message 2.');
  return [keys[0], Math.max(...keys.slice(1))];
}

const CASES = [
  {
    names: ['Resuming # messages'],
    size: 1000,
    prepare: (rig, size) => seed(rig, 1, size),
    args: ['--continue'],
    trial: async (screen, size) => [await since(screen.startedAt, screen, `That was message ${size}.`)],
  },
  {
    names: ['Finding in # messages: first result', 'Finding in # messages: slowest key'],
    size: 1000,
    prepare: (rig, size) => seed(rig, 1, size),
    args: ['--continue'],
    trial: find,
  },
  {
    names: ['The picker over # sessions'],
    size: 1000,
    prepare: (rig, size) => seed(rig, size, 4),
    trial: async (screen, size) => [await since(await screen.send('/sessions '), screen, `Task ${size} of`)],
  },
  {
    names: ['`@` in # files: first suggestions', '`@` in # files: slowest key', WHOLE_LIST],
    size: 10_000,
    prepare({ dir }, size) {
      for (let n = 0; n < size; n++) write(path.join(dir, `lib/${n % 10}/${Math.floor(n / 500)}/widget${n}.ts`), '');
    },
    trial: mention,
  },
];

function timeAt(size: number, runs: number, { names, prepare, trial, args }): Promise<number[]> {
  return withRig(undefined, async (rig) => {
    prepare(rig, size);
    const trials = [];
    for (let run = 0; run < runs; run++) trials.push(await rig.cairn.onScreen((screen) => trial(screen, size), args));
    return names.map((_, column) => median(trials.map((figures) => figures[column])));
  });
}

/** At ten times the usual size each may take twice as long, or anything under 100 ms. */
export async function measure({ runs = 5 }) {
  const rows = [];
  for (const one of CASES) {
    const [usual, large] = [await timeAt(one.size, runs, one), await timeAt(one.size * 10, runs, one)];
    for (const [column, name] of one.names.entries()) {
      const row = (size, value) => ({ name: name.replace('#', size.toLocaleString('en')), value, unit: 'ms' });
      const limit =
        name === WHOLE_LIST ? undefined : name.startsWith('Finding') ? QUICK_MS : Math.max(QUICK_MS, 2 * usual[column]);
      rows.push(row(one.size, usual[column]), { ...row(one.size * 10, large[column]), limit });
    }
  }
  return rows;
}
