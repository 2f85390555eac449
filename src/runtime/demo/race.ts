import type { ToolMessage } from '../../protocol/messages.ts';
import { testFile } from './project.ts';
import { type Move, say } from './say.ts';

export const RACE_PROMPT = 'Add a discount function.';

/** Each attempt's formula and test. The first forgets that prices are whole cents, and the third does nothing. */
const ATTEMPTS: Array<[formula: string, test: [string, string, number]] | undefined> = [
  ['cents - (cents * percent) / 100', ['a tenth off', 'discount(1000, 10)', 900]],
  ['Math.round(cents - (cents * percent) / 100)', ['the result is whole cents', 'discount(999, 10)', 899]],
  undefined,
];

const added = (file: string, text: string): string => `*** Add File: ${file}\n${text.trimEnd().replace(/^/gm, '+')}`;

/** `number` counts from 1, and `last` is the result that the attempt has just been given. */
export function attemptMove(number: number, last: ToolMessage | undefined): Move {
  const attempt = ATTEMPTS[(number - 1) % ATTEMPTS.length];
  if (!attempt) return { text: say('attempt gives up') };
  if (last) return { text: say(last.ok ? 'attempt done' : 'attempt refused') };
  const [formula, test] = attempt;
  const files = [
    added('discount.js', `export const discount = (cents, percent) => ${formula};`),
    added('discount.test.js', testFile('discount', './discount.js', [test])),
  ];
  const input = ['*** Begin Patch', ...files, '*** End Patch'].join('\n');
  return { text: say('attempt'), calls: [['apply_patch', { input }]] };
}
