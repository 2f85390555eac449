import { type AssistantMessage, textOf } from '../../protocol/messages.ts';
import { type Exchange, exchange } from '../request/exchange.ts';
import { parseReply, visibleText } from './reply.ts';
import { asStructured, replySchema } from './request.ts';

/** One reply from a model without tool calling. To the agent it looks like any other. */
export async function structuredExchange(job: Exchange): Promise<AssistantMessage> {
  let [raw, shown] = ['', 0];
  const show = (text: string): void => {
    if (text.length > shown) job.emit({ type: 'text', delta: text.slice(shown) });
    shown = Math.max(shown, text.length);
  };
  const reply = await exchange({
    ...job,
    request: asStructured(job.request),
    format: replySchema(job.request.tools),
    emit(event) {
      if (event.type === 'retry') [raw, shown] = ['', 0];
      if (event.type !== 'text') return job.emit(event);
      raw += event.delta;
      show(visibleText(raw));
    },
  });
  const { text, calls } = parseReply(textOf(reply));
  show(text);
  const others = reply.content.filter((part) => part.type !== 'text');
  return { ...reply, content: [...others, ...(text ? [{ type: 'text' as const, text }] : []), ...calls] };
}
