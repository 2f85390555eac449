import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, call, edit } from '../support/model-server.ts';
import { KEY, project } from '../support/project.ts';

describe('a headless turn', () => {
  test.each(['chat', 'responses', 'messages'])(
    'prints only the answer on the %s wire, and progress on stderr',
    async (wire) => {
      const p = await project({ files: { 'a.txt': 'alpha\n' }, git: true });
      p.model.script = [{ text: 'Looking.', ...edit('a.txt', 'alpha', 'beta') }, bash('cat a.txt'), 'All set.'];
      const { code, out, err } = await p.run(['-m', `${wire}/scripted`, '--yes', 'rename', 'it']);
      expect([code, out]).toEqual([0, 'All set.\n']);
      expect(err).toContain('edit a.txt');
      expect(p.sh('git status --porcelain --ignored')).toBe(' M a.txt\n');
    },
  );

  test('adds piped text to the prompt as plain text', async () => {
    const p = await project({ files: { 'a.txt': 'alpha\n' } });
    await p.ok(['-p', 'why'], { input: '\ufeff/quit @a.txt\n' });
    expect(p.model.requests[0].body.messages[1].content).toBe('why\n\n/quit @a.txt');
  });

  test('piped text joins the prompt that a slash command sends, and never its arguments', async () => {
    const p = await project({ files: { 'a.txt': 'alpha\n', '.cairn/commands/why.md': 'Explain $ARGUMENTS.' } });
    await p.ok(['-p', '/why this'], { input: '@a.txt\n' });
    expect(p.model.requests[0].body.messages[1].content).toBe('Explain this.\n\n@a.txt');
    const { err } = await p.run(['-c', '-p', '/rename x'], { input: 'y\n' });
    expect(err).toContain('piped text was not used');
    expect(await p.json('sessions', 'list')).toMatchObject([{ title: 'x' }]);
  });

  test('refuses what would ask, and lists it', async () => {
    const p = await project();
    const turn = await p.turn([bash('touch made')], []);
    expect([turn.code, turn.done.refused.length, p.has('made')]).toEqual([0, 1, false]);
    expect(turn.err).toContain('bash touch made');
  });

  test('exits 1 on a failure, 2 on wrong usage and 3 at a limit, with no stack trace or key', async () => {
    const p = await project();
    const failed = await p.turn([{ status: 401, body: { error: { message: `bad key ${KEY}` } } }]);
    const limited = await p.turn([call('time', {})], ['--max-steps', '1']);
    const wrong = await Promise.all(
      [
        ['--mode', 'wild'],
        ['-m', 'nowhere/x'],
        ['--tools', 'nope'],
        ['--allow', 'bash('],
      ].map((flags) => p.run([...flags, '-p', 'hi'])),
    );
    expect([failed, limited, ...wrong].map(({ code }) => code)).toEqual([1, 3, 2, 2, 2, 2]);
    expect(failed.err).toContain('TEST_KEY');
    for (const { out, err } of [failed, ...wrong]) expect(out + err).not.toMatch(new RegExp(`\\n\\s+at |${KEY}`));
    expect(await p.json('sessions', 'list')).toHaveLength(2);
  });

  test('exits 130 on Ctrl+C, having ended its command', async () => {
    const p = await project();
    p.model.script = [bash('echo $$ > pid; sleep 60')];
    const child = p.start(['--yes', '-p', 'go']);
    await expect.poll(() => p.has('pid') && p.read('pid')).toMatch(/\d\n/);
    child.kill('SIGINT');
    expect((await child.exited).code).toBe(130);
    expect(() => process.kill(Number(p.read('pid')), 0)).toThrow();
  });

  test('a trace can be piped on, and --no-save stores nothing', async () => {
    const p = await project();
    p.model.script = [call('time', {}), 'First.'];
    const trace = await p.ok(['--no-save', '--trace', '-p', 'start']);
    expect(JSON.parse(trace).map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant']);
    await p.ok(['--no-save', '--from-trace', '-p', 'go on'], { input: trace });
    expect(p.sent()).toMatch(/start.*First\..*go on/);
    expect(await p.json('sessions', 'list')).toEqual([]);
  });

  test('a first word is a subcommand, except with -p or after --', async () => {
    const p = await project();
    const [extra] = await Promise.all([
      p.run(['doctor', 'my', 'code']),
      p.ok(['-p', 'doctor']),
      p.ok(['--', 'doctor']),
    ]);
    expect([extra.code, p.model.requests.length]).toEqual([2, 2]);
    expect(extra.err).toContain('cairn "doctor my code"');
  });

  test('a slash command alone saves no session, and exits 1 if it fails', async () => {
    const p = await project();
    expect(await p.ok(['-p', '/help'])).toContain('/sessions');
    expect((await p.run(['-p', '/load nothing'])).code).toBe(1);
    expect([await p.json('sessions', 'list'), p.model.requests]).toEqual([[], []]);
  });
});

describe('sessions', () => {
  test('one that is killed among its calls resumes with one result each; while it lived, a fork was offered', async () => {
    const p = await project();
    p.model.script = [
      {
        calls: [
          ['bash', { command: 'touch began; while [ -e began ]; do sleep 0.1; done' }],
          ['bash', { command: 'touch later' }],
        ],
      },
    ];
    const child = p.start(['--yes', '-p', 'first-prompt']);
    await expect.poll(() => p.has('began')).toBe(true);
    expect((await p.run(['-c', '-p', 'second'])).err).toMatch(/open in another Cairn.*--fork/);
    child.kill('SIGKILL');
    await child.exited;
    await p.turn(['Back.'], ['-c', '-m', 'messages/scripted']);
    expect([p.sent().includes('first-prompt'), p.model.requests.at(-1).results.length, p.has('later')]).toEqual([
      true,
      2,
      false,
    ]);
  });

  test('ten processes share a new database and lose nothing', async () => {
    const p = await project();
    p.model.always = ({ results }) => (results.length < 3 ? call('time', {}) : 'Finished.');
    const runs = await Promise.all(Array.from({ length: 10 }, (_, n) => p.run(['-p', `task ${n}`])));
    expect(runs.map(({ out }) => out)).toEqual(Array(10).fill('Finished.\n'));
    expect((await p.json('sessions', 'list')).map(({ messageCount }) => messageCount)).toEqual(Array(10).fill(8));
  });

  test('with a damaged database the answer still shows, and the file is kept', async () => {
    const p = await project();
    const file = `${p.env.CAIRN_HOME}/cairn.db`;
    p.write(file, 'damaged'.repeat(500));
    const { code, out, err } = await p.run(['-p', 'hi']);
    expect([code, out, p.read(file)]).toEqual([0, 'Done.\n', 'damaged'.repeat(500)]);
    expect(err).toContain('cairn.db is damaged');
    expect((await p.run(['sessions', 'list'])).code).toBe(1);
  });

  test('they are listed by project, shown, renamed and deleted by a prefix of the id', async () => {
    const p = await project();
    const { id } = await p.turn(['Tulips.'], [], 'plan the garden');
    await p.ok(['-p', 'elsewhere'], { cwd: p.home });
    await p.ok(['sessions', 'rename', id.slice(0, 8), 'Spring', 'beds']);
    expect(await p.json('sessions', 'list')).toMatchObject([
      { id, title: 'Spring beds', messageCount: 2, outcome: 'unlabeled' },
    ]);
    expect(await p.ok(['sessions', 'show', id])).toMatch(/› plan the garden\s+Tulips\./);
    await p.ok(['sessions', 'delete', id]);
    expect((await p.json('sessions', 'list', '--all')).map(({ title }) => title)).toEqual(['elsewhere']);
  });

  test('--no-save carries on from a session without changing it', async () => {
    const p = await project();
    await p.turn(['Tulips.']);
    await p.turn([], ['-c', '--no-save']);
    expect(p.sent()).toContain('Tulips.');
    expect(await p.json('sessions', 'list')).toMatchObject([{ messageCount: 2 }]);
  });
});

describe('set-up commands', () => {
  test('config sets and gets by dotted key, and masks headers', async () => {
    const mcpServers = {
      docs: { command: 'docs', args: ['--token', 'hush'] },
      wiki: { url: 'http://me:hush@wiki.invalid/' },
    };
    const p = await project({ provider: { headers: { 'x-token': 'hush' } }, settings: { mcpServers } });
    await p.ok(['config', 'set', 'providers.chat.retries', '7']);
    expect(await p.json('config', 'get', 'providers.chat.retries')).toBe(7);
    expect(await p.ok(['config', 'list'])).not.toContain('hush');
    expect((await p.run(['config', 'set', 'theme', 'plaid'])).code).toBe(2);
  });

  test('auth saves a piped key, which is then sent and never shown', async () => {
    const p = await project({ provider: { apiKeyEnv: 'UNSET_KEY' } });
    const shown = await p.ok(['auth', 'chat'], { input: 'saved-key-123456\n' });
    await p.ok(['-p', 'hi']);
    expect(p.model.requests[0].headers.authorization).toBe('Bearer saved-key-123456');
    expect(shown + (await p.ok(['auth', '--json']))).not.toContain('saved-key');
    expect(fs.statSync(`${p.env.CAIRN_HOME}/keys.json`).mode & 0o777).toBe(0o600);
  });

  test('doctor passes against a working model and fails against a refusing one', async () => {
    const p = await project();
    expect(await p.ok(['doctor'])).not.toContain('✗');
    p.model.always = { status: 401 };
    expect(await p.run(['doctor'])).toMatchObject({ code: 1, out: expect.stringContaining('TEST_KEY') });
  });

  test('models and tools list what is there', async () => {
    const p = await project();
    expect(await p.json('models')).toContainEqual({ id: 'chat/scripted', aliases: [], current: true });
    expect((await p.json('tools', '--tools', 'read,bash')).map(({ name }) => name)).toEqual(['read', 'bash']);
  });
});
