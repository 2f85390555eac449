import { distance } from '../../platform/fs/similarity.ts';
import { plural } from '../../protocol/wording.ts';
import { squeeze } from './edit-loose.ts';
import type { Edit, Miss } from './edit-replace.ts';

const MAX_QUOTED_LINES = 20;
const MAX_QUOTED_LENGTH = 200;
const MAX_COMPARED_LINES = 200;

/** Why an edit does not apply, and what to send instead. `text` is the file, if it may be quoted. */
export function explainMiss(outcome: Miss, edit: Edit, text: string | undefined): string {
  switch (outcome.miss) {
    case 'empty':
      return 'old_string is empty. Give the text to replace, or use write.';
    case 'same':
      return 'old_string and new_string are the same.';
    case 'ambiguous': {
      const where = text && outcome.lines.length > 0 ? ` (lines ${[...new Set(outcome.lines)].join(', ')})` : '';
      if (typeof edit.replace_all === 'number' && edit.replace_all > 1)
        return `old_string matches ${plural(outcome.count, 'time')}${where}, not ${edit.replace_all}. Set replace_all to true if that is right.`;
      return `old_string matches ${outcome.count} times${where}. Add the lines around it, or set replace_all.`;
    }
    case 'absent': {
      const near = text && nearestLines(text, edit.old_string);
      return `old_string was not found. ${near ? `The nearest lines are:\n${near}` : 'Read the file and copy the text exactly.'}`;
    }
  }
}

function nearestLines(text: string, wanted: string): string | undefined {
  const lines = text.split(/\r?\n/);
  const keys = lines.map(squeeze);
  const wantedKeys = wanted.trim().split('\n').slice(0, MAX_QUOTED_LINES).map(squeeze);
  const start = mostEqualLines(keys, wantedKeys) ?? mostAlikeLine(keys, wantedKeys[0] ?? '');
  if (start === undefined) return undefined;
  const from = Math.max(0, start - 1);
  return lines
    .slice(from, start + wantedKeys.length + 1)
    .map((line, index) => `${from + index + 1}\t${line.slice(0, MAX_QUOTED_LENGTH).toWellFormed()}`)
    .join('\n');
}

/** Where the wanted lines would start so that the most text agrees. A lone brace is no evidence. */
function mostEqualLines(keys: string[], wantedKeys: string[]): number | undefined {
  let best: number | undefined;
  let bestScore = 3;
  for (let start = 0; start < keys.length; start += 1) {
    const score = wantedKeys.reduce((sum, key, offset) => sum + (keys[start + offset] === key ? key.length : 0), 0);
    if (score > bestScore) [best, bestScore] = [start, score];
  }
  return best;
}

/** Shared words pick a few candidates, because comparing every line by its characters is slow. */
function mostAlikeLine(keys: string[], wanted: string): number | undefined {
  const words = wanted.match(/[\p{L}\p{N}_]+/gu)?.slice(0, 20) ?? [];
  return keys
    .map((key, index) => ({ key, index, shared: words.filter((word) => key.includes(word)).length }))
    .sort((a, b) => b.shared - a.shared)
    .slice(0, MAX_COMPARED_LINES)
    .map(({ key, index, shared }) => ({ index, shared, gap: distance(key, wanted) }))
    .filter(({ gap, shared }) => gap < 1 || shared > words.length / 2)
    .sort((a, b) => a.gap - b.gap)[0]?.index;
}
