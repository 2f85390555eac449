import { type Cairn, type Session, userMessage } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { print, printJson, printListing } from '../output.ts';

async function showRequest(session: Session, prompt: string, typed: string, json?: boolean): Promise<void> {
  const [, ...attachments] = (await session.compose(typed)).content;
  const request = await session.preview(prompt ? userMessage(prompt, attachments) : undefined);
  if (json) return printJson(request);
  const blocks = [
    { role: 'system', text: request.system },
    { role: 'tools', text: request.tools.map(({ name, description }) => `${name}: ${description}`).join('\n') },
    ...request.messages,
  ];
  print(blocks.map(({ role, text }) => `── ${role} ──\n${text}`).join('\n\n'));
}

/** `--show-context` and `--show-prefs`. Only in `typed`, the part of the prompt that was not piped, does `@path` attach. */
export async function showContext(
  cairn: Cairn,
  session: Session,
  prompt: string,
  flags: Flags,
  typed: string = prompt,
): Promise<void> {
  if (flags.showContext) await showRequest(session, prompt, typed, flags.json);
  if (!flags.showPrefs) return;
  await printListing(
    {
      items: cairn.preferredCommands(),
      header: ['command', 'in place of', 'path'],
      row: ({ command, insteadOf = '', path }) => [command, insteadOf, path],
      empty: 'No preferred command, such as rg, fd or bat, is in PATH.',
    },
    flags.json,
  );
}
