import type { Agent } from '../../agent/agent.ts';
import { schemaOf } from '../../agent/calls/tool-schema.ts';
import type { Brief } from '../../agent/parts.ts';
import { epochFor } from '../../agent/prompt/epoch.ts';
import type { Message, Note, UserMessage } from '../../protocol/messages.ts';
import type { OfferedTool, RequestPreview } from '../api/services.ts';

function plain(item: Message | Note): string {
  if (item.role === 'note' || item.role === 'tool') return item.text;
  const parts = item.content.map((part) => {
    if (part.type === 'call') return `→ ${part.name} ${part.arguments}`;
    return part.type === 'image' ? `[${part.mediaType}]` : part.text;
  });
  return parts.join('\n');
}

export async function previewRequest(brief: Brief, { history }: Agent, message?: UserMessage): Promise<RequestPreview> {
  const { system, tools } = await epochFor(brief, history.epoch);
  const items = [...history.items, ...(message ? [message] : [])];
  return { system, tools, messages: items.map((item) => ({ role: item.role, text: plain(item) })) };
}

export function offeredTools({ tools }: Brief): OfferedTool[] {
  return tools.map((tool) => ({ ...schemaOf(tool), source: /^mcp__(.+?)__/.exec(tool.name)?.[1] ?? 'built-in' }));
}
