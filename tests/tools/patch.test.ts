import fs from 'node:fs';
import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { patchText } from '../../src/tools/patch/match.ts';
import { parsePatch } from '../../src/tools/patch/parse.ts';
import { bash, call } from '../support/model-server.ts';
import { project } from '../support/project.ts';

const wrap = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;
const patch = (body) => call('apply_patch', { input: wrap(body) });
const patched = (text, chunks) => patchText(text, parsePatch(wrap(`*** Update File: a\n${chunks}`))[0].chunks);
const UPDATE = '*** Update File: a.txt\n-one\n+1';

describe('matching', () => {
  test.each([
    ['the first hit after the anchor', 'f\n x\ng\n x\n', '@@ g\n- x\n+ y', 'f\n x\ng\n y\n'],
    ['nested anchors', 'A\nf():\nx\nB\nf():\nx\n', '@@ B\n@@ f\n-x\n+y', 'A\nf():\nx\nB\nf():\ny\n'],
    ['an anchor that two chunks share', 'f\na\nb\n', '@@ f\n-a\n+1\n@@ f\n-b\n+2', 'f\n1\n2\n'],
    ['an anchor repeated as context', 'f\na\n', '@@ f\n f\n-a\n+1', 'f\n1\n'],
    ['the end of the file', 'x\ny\nx\n', '-x\n+z\n*** End of File', 'x\ny\nz\n'],
    ['an exact hit before a loose one', '  x\nx\n', '-x\n+y', '  x\ny\n'],
    ['loose context, which keeps its own text', '\t“a” – b  \nx\n', ' "a" - b\n-x\n+y', '\t“a” – b  \ny\n'],
    ['an addition with no context', 'a\n', '@@\n+b', 'a\nb\n'],
    ['an addition after an anchor', 'a\nc\n', '@@ a\n+b', 'a\nb\nc\n'],
    ['a blank context line with no space', 'a\n\nb\n', ' a\n\n-b\n+c', 'a\n\nc\n'],
    ['line numbers, which are ignored', 'a\n', '@@ -7,1 +7,1 @@ f\n-a\n+b', 'b\n'],
    ['mixed endings and no final one', 'a\r\nb\nc', '-a\n+1\n b\n c\n+d', '1\r\nb\nc\r\nd'],
    ['an empty file', '', '+a', 'a\n'],
  ])('finds %s', (_, text, chunks, result) => {
    expect(patched(text, chunks)).toBe(result);
  });

  test('a patch made from any two texts turns one into the other', () => {
    const lines = fc.shuffledSubarray(['a', ' b', '+c', '-d', '@@', '*** e', 'f\t', 'é', '$&'], { minLength: 1 });
    fc.assert(
      fc.property(lines, lines, fc.constantFrom('\n', '\r\n'), (before, after, ending) => {
        const { hunks } = structuredPatch('', '', `${before.join('\n')}\n`, `${after.join('\n')}\n`, '', '', {
          context: 1,
        });
        fc.pre(hunks.length > 0);
        const chunks = hunks.map((hunk) => ['@@', ...hunk.lines].join('\n')).join('\n');
        expect(patched(before.join(ending) + ending, chunks)).toBe(after.join(ending) + ending);
      }),
      { seed: 5, numRuns: 1000 },
    );
  });

  test.each([
    ['--- a/x\n+++ b/x', /unified diff/],
    [`*** Begin Patch\n${UPDATE}`, /cut off/],
    [wrap('*** Add File: a\nbare'), /must start with \+/],
    [wrap('*** Update File: a\n only context'), /no line that starts/],
    [wrap('*** Rename File: a'), /Expected/],
  ])('%j is refused with the remedy', (text, why) => {
    expect(() => parsePatch(text)).toThrow(why);
  });
});

describe('a patch', () => {
  async function working({ settings, options, extensions } = {}) {
    const p = await project({ files: { 'a.txt': 'one\r\ntwo\r\n', 'b.txt': 'old\n', 'lock.txt': 'x\n' }, settings });
    const session = p.open({ mode: 'auto', ...options }, { extensions }).start();
    const tree = () => p.sh('find . -mindepth 1 -printf "%p %m\\n" | sort; cat *.txt');
    return { p, session, tree, start: tree(), talk: (step, more) => p.talk(session, [step, 'Done.'], more) };
  }
  const ALL =
    '*** Update File: a.txt\n*** Move to: new/c.txt\n-one\n+1\n*** Delete File: b.txt\n*** Add File: d.txt\n+d';

  test('changes several files with one question, and is undone whole', async () => {
    const { p, session, tree, talk } = await working({ options: { mode: 'manual', attended: true } });
    fs.chmodSync(p.at('a.txt'), 0o755);
    const start = tree();
    const turn = await talk(patch(ALL), { answer: () => ({ choice: 'yes' }) });
    expect(turn.of('approval').map(({ question }) => question.preview.files)).toMatchObject([
      [{ path: 'new/c.txt', status: 'moved', from: 'a.txt', added: 1 }, { status: 'deleted' }, { status: 'added' }],
    ]);
    expect([p.read('new/c.txt'), p.sh('ls -A'), fs.statSync(p.at('new/c.txt')).mode & 0o777]).toEqual([
      '1\r\ntwo\r\n',
      'd.txt\nlock.txt\nnew\n',
      0o755,
    ]);
    await session.command('/undo', { answer: () => ({ choice: 'yes' }) });
    expect(tree()).toBe(start);
  });

  const guard = { aroundCall: (made, run) => (made.name === 'delete' ? Promise.reject(new Error('guarded')) : run()) };
  test.each([
    ['a chunk does not match', '*** Update File: lock.txt\n-absent\n+y', {}, /not in the file:\nabsent/],
    ['a new file is there already, unread', '*** Add File: lock.txt\n+y', {}, /already exists/],
    ['the disk refuses its last step', '*** Add File: d.txt/e\n+e', {}, /Nothing was changed/],
    [
      'a rule denies one file',
      '*** Delete File: lock.txt',
      { settings: { permissions: { deny: ['edit(lock.txt)'] } } },
      /Refused/,
    ],
    ['a rule denies one tool', '', { settings: { permissions: { deny: ['delete'] } } }, /the delete tool/],
    [
      'a hook refuses one file',
      '',
      { settings: { hooks: { beforeTool: [{ match: 'write', command: 'grep -q d.txt && exit 2' }] } } },
      /hook/,
    ],
    ['an extension refuses one file', '', { extensions: [guard] }, /guarded/],
    ['the profile withholds one tool', '', { options: { agent: 'lean' } }, /needs the move tool/],
    ['a file is outside the workspace', '*** Add File: ../out.txt\n+y', {}, /outside/],
    ['plan mode is on', '', { options: { mode: 'plan' } }, /plan mode/i],
  ])('changes nothing when %s', async (_, last, setUp, why) => {
    const { tree, start, talk } = await working(setUp);
    expect((await talk(patch(`${ALL}\n${last}`))).results).toMatchObject([
      { ok: false, text: expect.stringMatching(why) },
    ]);
    expect(tree()).toBe(start);
  });

  test('can replace a file, and change one twice', async () => {
    const { p, talk } = await working();
    await talk(patch(`*** Delete File: b.txt\n*** Add File: b.txt\n+new\n${UPDATE}\n*** Update File: a.txt\n-two\n+2`));
    expect([p.read('a.txt'), p.read('b.txt')]).toEqual(['1\r\n2\r\n', 'new\n']);
  });

  test.each([
    ['a heredoc', bash(`apply_patch <<'EOF'\n${wrap(UPDATE)}EOF`)],
    ['a command as a list', call('shell', { command: ['apply_patch', wrap(UPDATE)] })],
  ])('is taken as %s', async (_, step) => {
    const { p, talk } = await working({ options: { mode: 'edits' } });
    await talk(step);
    expect(p.read('a.txt')).toBe('1\r\ntwo\r\n');
  });

  test.each([
    ['gpt-5.1-codex', undefined, ['apply_patch']],
    ['gpt-5', 'explore', []],
    ['gpt-4.1', undefined, ['edit', 'write']],
    ['openai/gpt-oss-20b', undefined, ['edit', 'write']],
  ])('decides what %s is offered (%s)', async (model, agent, names) => {
    const { session } = await working({ options: { model: `chat/${model}`, agent } });
    expect((await session.tools()).map(({ name }) => name).filter((name) => /edit|write|patch/.test(name))).toEqual(
      names,
    );
  });
});
