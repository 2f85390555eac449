import { createHash } from 'node:crypto';
import type { ToolCall, ToolMessage } from '../../protocol/messages.ts';
import { withoutSavedPath } from '../../protocol/output.ts';
import type { CallOutcome } from '../repeats.ts';

const SLOW_MS = 1000;
/** Test runners and builds print how long they took, which never comes out the same. */
const DURATION = /\b(?:\d{1,6}(?:\.\d{1,9})? ?ms|\d{1,6}\.\d{1,9} ?s(?:econds)?|duration_ms:? [\d.]{1,20})\b/g;

/** What loops are judged by. */
export function outcomeOf(call: ToolCall, { text, images = [], ms = 0 }: ToolMessage): CallOutcome {
  const result = withoutSavedPath(text).replace(DURATION, '');
  const hash = createHash('sha1').update(`${call.name} ${call.arguments}\0${result}`);
  for (const { data } of images) hash.update(data);
  return { key: hash.digest('base64'), slow: ms >= SLOW_MS };
}
