import { expect, test } from 'vitest';
import { withoutRepeats } from '../../../src/features/mcp/tools/repeats.ts';

const LONG = 'The first line of the file.\nThe second.';

test.each([
  ['wrapped in a field', [LONG], { content: LONG }, [LONG]],
  ['as JSON with other spacing', ['{ "a": 1 }'], { a: 1 }, ['{ "a": 1 }']],
  ['as a list of its blocks', ['a', 'b'], { result: ['a', 'b'] }, ['a', 'b']],
  ['beside something new', [LONG], { content: LONG, lines: 2 }, [LONG, '{"content":"[as above]","lines":2}']],
  ['in two blocks', [LONG, LONG], undefined, [LONG, '[The same text again.]']],
])('a text that comes again %s is sent once', (_, texts, structured, sent) => {
  expect(withoutRepeats(texts, structured)).toEqual(sent);
});

test('short items that really come twice are kept', () => {
  expect(withoutRepeats(['1', '1'], undefined)).toEqual(['1', '1']);
});
