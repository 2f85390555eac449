import type { Todo } from '../../protocol/display.ts';
import type { Extension } from '../../protocol/extension.ts';
import { plural } from '../../protocol/wording.ts';
import reminder from './reminder.md';

/** A model that stops with tasks of this turn still open is reminded, once. */
export function openTaskReminder(): Extension {
  let open: Todo[] = [];
  let reminded = false;
  return {
    beforeTurn() {
      open = [];
      reminded = false;
    },
    onEvent(event) {
      if (event.type !== 'tool_result' || event.parentCallId) return;
      if (event.display?.kind === 'todos') open = event.display.items.filter(({ status }) => status !== 'completed');
      // After a no, stopping is what the model should do.
      if (event.refused) open = [];
    },
    async beforeFinish(turn) {
      if (open.length === 0 || turn.mode() === 'plan') return 'finish';
      const stopped = `The model stopped with ${plural(open.length, 'task')} open`;
      turn.record({ type: 'notice', level: 'warning', text: reminded ? `${stopped}.` : `${stopped}. Reminding it.` });
      if (reminded) {
        open = [];
        return 'finish';
      }
      reminded = true;
      turn.note(
        'open-tasks',
        reminder.replace('$TASKS', () => open.map(({ text }) => `- ${text}`).join('\n')),
      );
      return 'continue';
    },
  };
}
