/** What skills and commands that were written for other agents hold, and Cairn does not act on. */

import type { JsonObject } from '../../protocol/json.ts';
import notRun from './not-run.md';

const IGNORED_FIELDS = ['allowed-tools', 'disallowed-tools', 'hooks', 'model', 'effort', 'context', 'agent', 'paths'];
const INLINE_COMMAND = /(?<!\S)!`[^`\n]+`/;

/** Only those that change what happens elsewhere: a licence or a version is not worth naming. */
export function ignoredFields(fields: JsonObject): string[] {
  return IGNORED_FIELDS.filter((name) => fields[name] && fields[name] !== 'inherit');
}

/** Claude Code runs these as it loads the file. Here the model does, so that they pass the gate. */
export function noteOnCommands(body: string): string {
  return INLINE_COMMAND.test(body) ? `\n\n${notRun.trim()}` : '';
}
