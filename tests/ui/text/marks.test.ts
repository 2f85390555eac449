import { expect, test } from 'vitest';
import { renderMarkdown } from '../../../ui/text/markdown.ts';
import { linked, resolveMarks } from '../../../ui/text/marks.ts';
import { sanitizeOutput } from '../../../ui/text/sanitize.ts';
import { createTheme } from '../../../ui/text/theme.ts';

const targets = (text) => [...text.matchAll(/\x1b\]8;;([^\x1b]+)/g)].map(([, target]) => target);
const draw = (text, painted = true) => renderMarkdown(text, 30, createTheme('dark', 24, painted)).join('\n');

test('each row of a wrapped address links to all of it, and a path links to its file', () => {
  const address = `https://example.com/${'a'.repeat(50)}`;
  const shown = resolveMarks(draw(`${address}\n\n\`src/a.ts:2\` \`a.b\` [x](javascript:go())`), '/my shop');
  expect(targets(shown)).toEqual([address, address, address, 'file:///my%20shop/src/a.ts']);
  expect(shown).not.toMatch(/\x1b\[99/);
});

test('text that is printed, and not painted, has no marks and no padding', () => {
  expect(draw(`https://example.com ${'word '.repeat(20)}\n\n\`\`\`\ncode\n\`\`\``, false)).not.toMatch(
    /\x1b\[(99|48)|code /,
  );
});

test("a name cannot end its link early, and a command's output cannot make one", () => {
  expect(targets(resolveMarks(linked('a', 'b\x07\x1b]0;title'), '/'))).toEqual([
    expect.stringMatching(/^file:\/\/\/b%07%1B/),
  ]);
  expect(sanitizeOutput(`${linked('click', 'http://a')}\x1b[991m`)).toBe('click');
});
