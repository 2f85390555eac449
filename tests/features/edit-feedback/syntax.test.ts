import { expect, test } from 'vitest';
import { newSyntaxErrors } from '../../../src/features/edit-feedback/syntax/syntax.ts';
import { call } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';

const linesOf = async (name, before, after) =>
  (await newSyntaxErrors({ file: `/shop/${name}`, before, after })).map(({ line }) => line);

test.each([
  ['a.py', 'def f():\n    a = 1\n    return a\n', '():', '()'],
  ['a.py', 'def f():\n    a = 1\n    return a\n', '    return', '      return'],
  ['a.py', 'def f():\n    pass\nf()\n', '    pass\n', ''],
  ['a.ts', 'function f(a: number) {\n  return a;\n}\n', '}', ''],
  ['a.tsx', 'const a = <b>R & D</b>;\n', '</b>', '</b'],
  ['a.js', 'f(1, 2);\n', ')', ''],
  ['a.go', 'package a\nfunc f() {\n}\n', '}', ''],
  ['a.rs', 'fn f() { let a = 1; }\n', '= 1', '='],
  ['a.java', 'class A { int a = 1; }\n', ';', ''],
  ['a.cs', 'class A { int a = 1; }\n', ';', ''],
  ['a.c', 'int f(void) { return 1; }\n', ';', ''],
  ['a.php', '<?php\nf(1);\n', ')', ''],
  ['Gemfile', 'group :test do\n  gem "a"\nend\n', 'end', ''],
  ['a.sh', 'if true; then\n  ls\nfi\n', 'fi\n', ''],
  ['a.css', '@media (width > 1px) { a { color: red; } }\n', '} }', '}'],
  ['a.json', '{ "a": 1 }', '1', '1,'],
  ['tsconfig.json', '{ /* why */ "a": 1, }', ':', ''],
  ['a.yml', 'a: !Ref b\nc: [1]\n', ']', ''],
])('%s is sound as %j, and not once %j is changed', async (name, sound, from, to) => {
  const broken = sound.replace(from, to);
  expect(await linesOf(name, null, sound)).toEqual([]);
  expect(await linesOf(name, sound, broken)).not.toEqual([]);
  expect(await linesOf(name, broken, `\n${broken}`)).toEqual([]);
});

test('a new error is told from an old one', async () => {
  const old = 'f(;\n\nfunction g() {\n  return 1;\n}\n';
  expect(await linesOf('a.js', old, `// moved\n${old.replace('1', '1 +* 2')}`)).toEqual([5]);
});

test.each([
  ['chart.yaml', 'a: {{ .Values.a }}\n{{- if .b }}\n'],
  ['a.js', '// @flow\ntype A = {| a: 1 |};\n'],
  ['a.unknown', '((('],
])('%s is in no language that is checked', async (name, text) => {
  expect(await linesOf(name, null, text)).toEqual([]);
});

const BREAKS = [
  call('edit', { path: 'a.py', old_string: 'f(1)', new_string: 'f(1' }),
  call('write', { path: 'b.json', content: '{ "a": }' }),
  call('apply_patch', { input: '*** Begin Patch\n*** Update File: c.py\n-g(1)\n+g(1\n*** End Patch' }),
  'Done.',
];

test('the built command names the error after an edit, a write and a patch, and keeps each', async () => {
  const p = await project({ files: { 'a.py': 'f(1)\n', 'c.py': 'g(1)\r\n' } });
  const { results } = await p.turn(BREAKS);
  expect(results.map(({ ok, text }) => ok && /New syntax error:\n(\S+):1:/.exec(text)?.[1])).toEqual([
    'a.py',
    'b.json',
    'c.py',
  ]);
  expect(p.read('c.py')).toBe('g(1\r\n');
});

test('syntaxCheck turns it off', async () => {
  const p = await project({ files: { 'a.py': 'f(1)\n' }, settings: { syntaxCheck: false } });
  const { results } = await p.talk(p.open({ mode: 'auto' }).start(), [BREAKS[0], 'Done.']);
  expect(results[0].text).toBe('Updated a.py (+1 -1).');
});

test('the user is warned of a syntax error that the turn leaves, and not of one that it mends', async () => {
  const p = await project({ files: { 'a.js': 'const a = 1;\n', 'b.js': 'const b = 1;\n' } });
  const session = p.open({ mode: 'auto' }).start();
  const change = (path, old_string, new_string) => call('edit', { path, old_string, new_string });
  const warnings = (turn) => turn.of('notice').flatMap(({ text }) => (/syntax/.test(text) ? [text] : []));
  const turn = await p.talk(session, [change('a.js', '1', '(1'), change('b.js', '1', '(1'), change('b.js', '(1', '2')]);
  expect(warnings(turn)).toEqual(['The turn seems to have left a syntax error: a.js:1.']);
  expect(warnings(await p.talk(session, []))).toEqual([]);
});
