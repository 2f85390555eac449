import * as z from 'zod';
import { TODO_STATUSES, type Todo } from '../../protocol/display.ts';
import type { AgentEvent, Totals } from '../../protocol/events.ts';
import type { StoredSession } from '../../store/stored-session.ts';

const totalsSchema = z.object({
  input: z.number(),
  output: z.number(),
  cached: z.number(),
  cost: z.number().optional(),
  /** The tokens that the last request and its reply took of the window. */
  context: z.number(),
});
const todosSchema = z.array(z.object({ text: z.string(), status: z.enum(TODO_STATUSES) }));

/** A fork has spent nothing yet, but its history fills as much of the window as it did in its parent. */
function inheritedContext(session: StoredSession): number {
  const reply = session.info.parentId ? session.last('assistant') : undefined;
  const usage = reply?.entry.usage;
  return usage && reply.seq > (session.last('compaction')?.seq ?? -1) ? usage.input + usage.output : 0;
}

/** A session's running totals and task list, kept so that resuming need not read its history. */
export class RunningTotals {
  totals: Totals;
  todos: Todo[];
  private readonly session: StoredSession;

  constructor(session: StoredSession) {
    this.session = session;
    this.totals = session.get('totals', totalsSchema) ?? {
      input: 0,
      output: 0,
      cached: 0,
      context: inheritedContext(session),
    };
    this.todos = session.get('todos', todosSchema) ?? [];
  }

  apply(event: AgentEvent): void {
    if (event.type === 'usage') {
      const { input, output, cached, cost, context } = this.totals;
      this.totals = {
        input: input + event.input,
        output: output + event.output,
        cached: cached + event.cached,
        cost: event.cost === undefined ? cost : (cost ?? 0) + event.cost,
        context: event.parentCallId ? context : event.input + event.output,
      };
      this.session.setSoon('totals', this.totals);
    }
    if (event.type === 'compacted') {
      this.totals = { ...this.totals, context: event.tokens };
      this.session.set('totals', this.totals);
    }
    if (event.type === 'tool_result' && event.display?.kind === 'todos' && !event.parentCallId) {
      this.todos = event.display.items;
      this.session.set('todos', this.todos);
    }
  }
}
