import { epochFor } from '../../../src/agent/prompt/epoch.ts';
import { findPreferences } from '../../../src/features/environment/preferences.ts';
import { type Message, type Note, userMessage } from '../../../src/protocol/messages.ts';
import type { Conversation } from '../../../src/runtime/session.ts';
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

async function showRequest(conversation: Conversation, prompt: string, typed: string, json?: boolean): Promise<void> {
  const { history } = conversation.agent;
  const { system, tools } = await epochFor(await conversation.brief(), history.epoch);
  const [, ...attachments] = (await conversation.compose(typed)).content;
  const items = [...history.items, ...(prompt ? [userMessage(prompt, attachments)] : [])];
  const messages = items.map((item) => ({ role: item.role, text: plain(item) }));
  const request = conversation.features.instructions.mask({ system, tools, messages });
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
  conversation: Conversation,
  prompt: string,
  flags: Flags,
  typed: string = prompt,
): Promise<void> {
  if (flags.showContext) await showRequest(conversation, prompt, typed, flags.json);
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
