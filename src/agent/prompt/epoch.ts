import { createHash } from 'node:crypto';
import type { Epoch } from '../../protocol/messages.ts';
import { schemaOf } from '../calls/tool-schema.ts';
import type { Brief } from '../parts.ts';

/** `current` itself while it still holds, so that requests only grow at the end; otherwise a new epoch. */
export async function epochFor(brief: Brief, current?: Epoch): Promise<Epoch> {
  const tools = brief.tools.map(schemaOf);
  const key = createHash('sha1')
    .update(JSON.stringify([brief.sections.map((section) => section.key), tools]))
    .digest('hex');
  if (current?.key === key) return current;
  const texts = await Promise.all(brief.sections.map((section) => section.render()));
  const system = texts.map((text) => text.trim()).filter(Boolean);
  return { role: 'epoch', system: system.join('\n\n'), tools, key };
}
