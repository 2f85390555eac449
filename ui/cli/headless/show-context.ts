import { epochFor } from '../../../src/agent/prompt/epoch.ts';
import { maskDeep } from '../../../src/config/secrets.ts';
import { findPreferences } from '../../../src/features/environment/preferences.ts';
import { type Message, type Note, userMessage } from '../../../src/protocol/messages.ts';
import type { LiveSession } from '../../../src/runtime/session.ts';
import type { Flags } from '../flags.ts';
import { print, printJson, printListing } from '../output.ts';

function plain(item: Message | Note): string {
  if (item.role === 'note' || item.role === 'tool') return item.text;
  const parts = item.content.map((part) => {
    if (part.type === 'call') return `→ ${part.name} ${part.arguments}`;
    return part.type === 'image' ? `[${part.mediaType}]` : part.text;
  });
  return parts.join('\n');
}

async function showRequest(session: LiveSession, prompt: string, typed: string, json?: boolean): Promise<void> {
  const { history } = session.agent;
  const { system, tools } = await epochFor(await session.brief(), history.epoch);
  const [, ...attachments] = (await session.compose(typed)).content;
  const items = [...history.items, ...(prompt ? [userMessage(prompt, attachments)] : [])];
  const messages = items.map((item) => ({ role: item.role, text: plain(item) }));
  const request = maskDeep({ system, tools, messages }, session.project.providers.secrets());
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
  session: LiveSession,
  prompt: string,
  flags: Flags,
  typed: string = prompt,
): Promise<void> {
  if (flags.showContext) await showRequest(session, prompt, typed, flags.json);
  if (!flags.showPrefs) return;
  await printListing(
    {
      items: findPreferences(process.env),
      header: ['command', 'in place of', 'path'],
      row: ({ command, insteadOf = '', path }) => [command, insteadOf, path],
      empty: 'No preferred command, such as rg, fd or bat, is in PATH.',
    },
    flags.json,
  );
}
