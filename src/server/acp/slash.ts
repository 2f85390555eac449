import type { AvailableCommand } from '@agentclientprotocol/sdk';
import { fenced } from '../../platform/document/markdown-text.ts';
import type { CommandResult } from '../../protocol/command.ts';
import type { Session } from '../../runtime/api/index.ts';
import type { Feed } from './feed.ts';
import { choicesMarkdown, displayMarkdown } from './markdown.ts';

/** These are about Cairn's own screen. */
const TERMINAL_ONLY = ['auth', 'copy', 'quit', 'theme'];

export async function availableCommands(session: Session): Promise<AvailableCommand[]> {
  return (await session.commands())
    .filter(({ name }) => !TERMINAL_ONLY.includes(name))
    .map(({ name, description, args }) => ({ name, description, ...(args && { input: { hint: args } }) }));
}

export function showResult({ display, notice, choices, draft, copy, quit, ended }: CommandResult, feed: Feed): void {
  if (display) feed.say(displayMarkdown(display));
  if (notice) feed.notice(notice);
  if (ended?.text) feed.say(ended.text);
  if (choices) feed.say(choicesMarkdown(choices));
  for (const text of [draft, copy]) if (text) feed.say(fenced(text));
  if (quit) feed.notice('Close this thread in the editor to leave.');
}
