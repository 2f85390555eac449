import fs from 'node:fs';
import { expect, test } from 'vitest';
import { asked, dialogOf } from '../support/dialog.ts';
import { bash, call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

const mkdirs = (...names) => ({ calls: names.map((name) => ['bash', { command: `mkdir ${name}` }]) });

test('a held y answers one question and not the next, and a paste answers none', async () => {
  const p = await project();
  p.model.script = [mkdirs('first', 'second'), 'All done.'];
  const s = await openScreen(p, ['go']);
  await asked(s, '1 of 2');
  expect(dialogOf(s)).toMatchSnapshot();
  s.type('yyyy');
  await asked(s, '2 of 2');
  s.paste('y\n');
  s.key('t');
  s.send('use the first');
  await s.see('All done.');
  expect(['first', 'second'].map(p.has)).toEqual([true, false]);
  expect(p.sent()).toContain('use the first');
  expect(s.text()).not.toMatch(/› y/);
});

test('a y that is being typed as a question opens goes into the draft and decides nothing', async () => {
  const p = await project();
  let reply: (value: unknown) => void;
  p.model.script = [
    () =>
      new Promise((resolve) => {
        reply = resolve;
      }),
    'Left alone.',
  ];
  const s = await openScreen(p, ['go']);
  await expect.poll(() => p.model.requests.length).toBe(1);
  s.type('sa');
  const typist = setInterval(() => s.type('y'), 30);
  try {
    await s.see('› sayy');
    reply(bash('mkdir made'));
    await s.see('pause in your typing');
    const typed = () => /› sa(y+)/.exec(s.text())?.[1].length;
    await expect.poll(typed).toBeGreaterThan(typed());
    s.type('\rsayy');
    await s.see('Your message waits until you have answered');
  } finally {
    clearInterval(typist);
  }
  await asked(s, 'mkdir made');
  s.key('escape');
  await s.see('Left alone.');
  expect(s.text()).toContain('› sayy');
  expect(p.has('made')).toBe(false);
});

test('on the smallest screen a long change scrolls to its end, with invisible characters spelt out', async () => {
  const p = await project();
  const content = `${Array.from({ length: 30 }, (_, line) => `line ${line}`).join('\n')}\nlast\u202e\x1b[2J\n`;
  p.model.script = [call('write', { path: 'long.txt', content }), 'Written.'];
  const s = await openScreen(p, ['go'], { columns: 60, rows: 15, env: { NO_COLOR: '1' } });
  await asked(s, 'line 0');
  expect(dialogOf(s)).toMatchSnapshot();
  s.key('pagedown', 'pagedown', 'pagedown', 'pagedown');
  await s.see('last<U+202E>␛[2J');
  expect(p.has('long.txt')).toBe(false);
  s.key('down', 'up', 'enter');
  await s.see('Written.');
  expect(p.read('long.txt')).toBe(content);
});

test('a plan can be sent back with feedback, edited, and approved as edited', async () => {
  const p = await project({ files: { '../editor': '#!/bin/sh\necho "1. My own step" > "$1"\n' } });
  fs.chmodSync(p.at('../editor'), 0o755);
  const propose = (plan) => call('propose_plan', { plan });
  p.model.script = [propose('# Fix\n\n1. Do **much**'), propose('# Fix\n\n1. Do less'), 'Carried out.'];
  const s = await openScreen(p, ['--mode', 'plan', 'go'], { env: { EDITOR: p.at('../editor') } });
  await asked(s, 'Carry out this plan?');
  s.type('nsmaller');
  s.key('shift+enter');
  s.send('please');
  await asked(s, 'revised');
  expect(s.lines().slice(0, -1).join('\n')).toMatchSnapshot();
  expect(p.sent()).toContain('smaller\\nplease');
  s.key('tab');
  await s.lose('Do much');
  s.key('e');
  await s.see(/edited by you[\s\S]*1\. My own step/);
  s.key('m');
  await s.see('Carried out.');
  expect(p.sent()).toContain('My own step');
  expect(s.status()).toMatch(/manual/);
});

test('a question takes an option by its number, or whatever is typed', async () => {
  const p = await project();
  const ask = (question) => call('ask_user', { question, options: ['Postgres', 'SQLite'] });
  p.model.script = [ask('Which store?'), ask('And for tests?'), 'Noted.'];
  const s = await openScreen(p, ['go']);
  await asked(s, '│ Which store?');
  expect(dialogOf(s)).toMatchSnapshot();
  s.key('2');
  await asked(s, '│ And for tests?');
  s.send('plain files, 2 of them');
  await s.see('Noted.');
  const answers = p.model.requests.at(-1).body.messages.filter(({ role }) => role === 'tool');
  expect(answers.map(({ content }) => content)).toEqual([
    expect.stringContaining('SQLite'),
    expect.stringContaining('plain files, 2 of them'),
  ]);
});

test('a picker marks the current choice, narrows as you type, and runs what is chosen', async () => {
  const p = await project();
  const s = await openScreen(p);
  s.send('/mode');
  await s.see('● manual');
  expect(dialogOf(s)).toMatchSnapshot();
  s.send('edi');
  await expect.poll(s.status).toMatch(/edits/);
});
