import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeText, encodeText } from '../../src/platform/fs/encoding.ts';
import { refusePlaceholder } from '../../src/tools/files/placeholder.ts';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';

const patch = (body) => call('apply_patch', { input: `*** Begin Patch\n${body}\n*** End Patch` });

async function resultsOf(files, steps, settings = {}) {
  const p = await project({ files, settings });
  const { results } = await p.talk(p.open({ mode: 'auto' }).start(), [...steps, 'Done.']);
  return { p, results, texts: results.map(({ text }) => text) };
}

describe("other agents' arguments", () => {
  const FILES = { 'src/a.py': 'one\nTwo\nthree\n', 'b.txt': 'two\n' };
  test('read, list and search understand them', async () => {
    const second = '2\tTwo\n[Lines 2-2 of 3. If you need the rest, continue with offset 3.]';
    const cases = [
      ['Read', { file_path: 'src/a.py', offset: '2', limit: '1' }, second],
      ['read_file', { filePath: 'src/a.py', start_line: 2, end_line: 2 }, second],
      ['str_replace_editor', { command: 'view', path: 'src/a.py', view_range: '[2, 2]' }, second],
      ['Glob', { pattern: '**/*.py' }, expect.stringMatching(/^[^b]*a\.py$/)],
      ['Grep', { pattern: 'two', '-i': true, '-n': true, type: 'py', output_mode: 'content' }, 'src/a.py:2:Two'],
      ['grep', { query: 'two', case_sensitive: 'false', output_mode: 'files_with_matches' }, 'b.txt\nsrc/a.py'],
      ['Grep', { pattern: 'e$', output_mode: 'count' }, 'src/a.py:2'],
      ['Grep', { pattern: 'one', '-A': 1, include: ['*.py', '*.js'] }, 'src/a.py:1:one\nsrc/a.py-2-Two'],
      ['Grep', { pattern: 'one', '-v': true }, expect.stringContaining('-v: no such argument')],
      ['read', { path: 'b.txt', filePath: 'src/a.py' }, expect.stringContaining('filePath: no such argument')],
    ];
    const { texts } = await resultsOf(
      FILES,
      cases.map(([name, args]) => call(name, args)),
    );
    expect(texts).toEqual(cases.map((each) => each[2]));
  });

  test('changes understand them, under the same rules', async () => {
    const steps = [
      call('str_replace', { path: 'src/a.py', old_str: 'one', new_str: 'un' }),
      call('MultiEdit', { file_path: 'src/a.py', edits: '[{"oldString":"e","newString":"E","replaceAll":"true"}]' }),
      call('replace', { file_path: 'src/a.py', old_string: 'E', new_string: 'x', expected_replacements: 3 }),
      call('create_file', { filePath: 'c.txt', file_text: 'c' }),
      call('move_file', { source: 'c.txt', destination: 'd.txt' }),
      call('Edit', { filePath: 'b.txt', oldText: 'two', newText: '2' }),
    ];
    const { p, results } = await resultsOf(FILES, steps, { permissions: { deny: ['edit(b.txt)'] } });
    expect(results.map(({ ok }) => ok)).toEqual([true, true, false, true, true, false]);
    expect(['src/a.py', 'd.txt', 'b.txt'].map((file) => p.read(file))).toEqual(['un\nTwo\nthrEE\n', 'c', 'two\n']);
  });
});

describe('a placeholder', () => {
  const CODE = 'a = 1\nb = 2\nc = 3\nd = 4\n';
  test.each([
    '// ... rest unchanged ...',
    '# ... existing code ...',
    '/* rest of the file remains the same */',
    '{/* … other routes … */}',
    '<!-- omitted for brevity -->',
    '# ...',
  ])('%s cannot stand for code', (line) => {
    expect(() => refusePlaceholder('a.py', CODE, `a = 0\n${line}\n`)).toThrow('looks like a placeholder');
    expect(() => refusePlaceholder('a.py', CODE, `${CODE}${line}\n`)).not.toThrow();
  });

  test.each(['...', '...rest,', '# The rest is handled by the caller.', 'print("... rest unchanged ...")'])(
    '%s is none',
    (line) => {
      expect(() => refusePlaceholder('a.py', CODE, `a = 0\n${line}\n`)).not.toThrow();
    },
  );

  test('is refused in a write, an edit and every kind of patch', async () => {
    const line = '# ... rest unchanged ...';
    const { p, texts } = await resultsOf({ 'a.py': CODE }, [
      call('read', { path: 'a.py', limit: 1 }),
      call('write', { path: 'a.py', content: `a = 0\n${line}\n` }),
      call('edit', { path: 'a.py', old_string: 'b = 2\nc = 3', new_string: line }),
      patch(`*** Update File: a.py\n-b = 2\n+${line}`),
      patch(`*** Add File: a.py\n+${line}`),
      patch(`*** Delete File: a.py\n*** Add File: a.py\n+${line}`),
    ]);
    expect(texts.slice(1)).toEqual(Array(5).fill(expect.stringContaining('looks like a placeholder')));
    expect(p.read('a.py')).toBe(CODE);
  });
});

describe('a look-alike name', () => {
  const FILES = { 'at 9\u202fAM.txt': 'one\n', 'cafe\u0301/menu': 'tea\n' };
  test('reaches the real file', async () => {
    const { p, texts } = await resultsOf(FILES, [
      call('read', { path: 'at 9 AM.txt' }),
      patch('*** Update File: at 9 AM.txt\n-one\n+1'),
      call('edit', { path: 'caf\u00e9/menu', old_string: 'tea', new_string: 'milk' }),
    ]);
    expect([texts[0], ...Object.keys(FILES).map((file) => p.read(file))]).toEqual(['1\tone', '1\n', 'milk\n']);
  });

  test('meets the rules for the real file', async () => {
    const steps = [call('read', { path: 'at 9 AM.txt' }), patch('*** Delete File: at 9 AM.txt')];
    const deny = ['read(*\u202fAM.txt)', 'edit(*\u202fAM.txt)'];
    const { results } = await resultsOf(FILES, steps, { permissions: { deny } });
    expect(results).toMatchObject([{ refused: true }, { refused: true }]);
  });
});

test('a search that finds nothing names what was ignored, and looks there when that is all there is', async () => {
  const files = { '.ignore': 'dist/\n*.log\n', 'dist/a.js': 'needle\n', 'logs/a.log': 'needle\n', 'src/a.js': '' };
  const { texts } = await resultsOf(files, [
    call('search', { pattern: 'needle' }),
    call('search', { pattern: 'needle', path: 'logs' }),
    call('search', { pattern: 'needle', path: 'src' }),
    call('list', { glob: '*.log' }),
  ]);
  const skipped = expect.stringMatching(/Ignored files were skipped: dist\/.*logs\//);
  expect(texts).toEqual([skipped, 'logs/a.log:1:needle', 'No matches.', skipped]);
});

describe('a file that is not valid UTF-8', () => {
  const bytes = (word) => Buffer.concat([Buffer.from(`é ü ${word} `), Buffer.of(0xff), Buffer.from('\n')]);
  test('is said to be, and keeps its stray byte through an edit and a patch', async () => {
    const { p, texts } = await resultsOf({ a: bytes('one') }, [
      call('read', { path: 'a' }),
      call('edit', { path: 'a', old_string: 'one \ufffd', new_string: 'two \ufffd' }),
      patch('*** Update File: a\n-é ü two \ufffd\n+é ü ten \ufffd'),
    ]);
    expect(texts[0]).toContain('é ü one \ufffd');
    expect(texts).toEqual(Array(3).fill(expect.stringContaining('not valid UTF-8')));
    expect(p.read('a', null)).toEqual(bytes('ten'));
  });

  test('is written back as the very same bytes', () => {
    const piece = fc.oneof(
      fc.constantFrom('é', '語', '😀', 'a', '\uf7ff').map(Buffer.from),
      fc.integer({ min: 128, max: 253 }).map(Buffer.of),
    );
    const same = (pieces) => {
      const { text, encoding } = decodeText(Buffer.concat(pieces));
      expect(encodeText(text, encoding)).toEqual(Buffer.concat(pieces));
    };
    fc.assert(fc.property(fc.array(piece), same), { seed: 3, numRuns: 500 });
  });
});
