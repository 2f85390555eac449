import { expect, test } from 'vitest';
import { loadProfiles } from '../../src/agent/profiles/profiles.ts';
import { parseFrontMatter } from '../../src/config/catalogue/front-matter.ts';
import { tempDir } from '../support/temp.ts';

function profile(text) {
  const config = tempDir({ 'agents/own.md': text });
  const { items, problems } = loadProfiles({ paths: { config }, folders: [], untrusted: [], env: { HOME: config } });
  return { loaded: items.find(({ name }) => name === 'own'), problems };
}

test.each([
  ['quoted keys', `"tools": Read, Git\n'mode': plan`],
  ['indented keys', '  description: Use when: asked\n  tools:\n    - Read\n    - Git\n  mode: plan'],
  ['comments', '# why\ntools: Read, Git # no more\n  # aside\nmode : plan'],
  ['braces', '{ tools: [Read, Git], mode: plan }'],
  ['an anchor', 'safe: &safe [Read, Git]\ntools: *safe\nmode: plan'],
  ['a broken field before them', 'hint: [a] [b]\ntools: [Read, Git]\nmode: plan'],
])('a profile with %s keeps its limits', (_, head) => {
  const text = `\ufeff---\n${head}\n---\nPrompt.`.replaceAll('\n', '\r\n');
  expect(profile(text).loaded).toMatchObject({ tools: ['read', 'git'], mode: 'plan', prompt: 'Prompt.' });
});

test.each([
  '---\ndescription: Reads\n  tools: Read\n---\nPrompt.',
  '---\ndescription: Reads\ntools:Read\n---\nPrompt.',
  '---\nmode = "plan"\n---\nPrompt.',
  '---\ntools: Read\nPrompt.',
  '---\ntools:\n  read: true\n---\nPrompt.',
])('the profile %j is refused, not given every tool', (text) => {
  expect(profile(text)).toMatchObject({ loaded: undefined, problems: [expect.anything()] });
});

test('a value that YAML rejects is text, and the other fields keep their types', () => {
  const { fields } = parseFrontMatter('---\ndescription: Use when: #1 fails\nglobs: **/*.py\nalwaysApply: true\n---\n');
  expect(fields).toEqual({ description: 'Use when: #1 fails', globs: '**/*.py', alwaysApply: true });
});
