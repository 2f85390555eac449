import { CairnError, messageOf } from '../../../protocol/errors.ts';
import type { AgentEvent } from '../../../protocol/events.ts';
import { userMessage } from '../../../protocol/messages.ts';
import type { App } from '../../../runtime/cairn.ts';
import type { RunOptions } from '../../../runtime/options.ts';
import type { Conversation } from '../../../runtime/session.ts';
import { titleFrom } from '../../../store/session-info.ts';
import { withScratchFolder } from '../copy-tree.ts';
import { grade } from '../grade.ts';
import { lessonShell } from '../lesson-shell.ts';
import { bindLesson, prepareFolder } from '../prepare.ts';
import type { Attempt, Result } from './plan.ts';
import { ProviderWatch } from './provider-watch.ts';

export interface AttemptContext {
  app: App;
  options: RunOptions;
  seconds: number;
  signal: AbortSignal;
  /** Told what the attempt is doing now, in a few words. */
  report(doing: string): void;
}

function doingOf(event: AgentEvent): string | undefined {
  if (event.type === 'tool_call') return `${event.name} ${event.subject}`;
  if (event.type === 'retry') return `retry ${event.attempt} of ${event.of}: ${event.reason}`;
  return event.type === 'state' && event.state === 'streaming' ? 'thinking' : undefined;
}

/** Resolves to the limit that stopped the turn, if one did. Throws when the provider, and not the model, failed. */
async function takeTurn(
  conversation: Conversation,
  task: string,
  context: AttemptContext,
): Promise<string | undefined> {
  const { seconds, signal, report } = context;
  signal.throwIfAborted();
  const provider = new ProviderWatch();
  let blamed = false;
  conversation.subscribe((event) => {
    provider.hear(event, performance.now());
    const doing = doingOf(event);
    if (doing) report(doing);
  });
  const interrupt = (): void => conversation.send({ type: 'interrupt' });
  const timer = setTimeout(() => {
    blamed = provider.isToBlame(performance.now(), seconds * 1000);
    interrupt();
  }, seconds * 1000);
  signal.addEventListener('abort', interrupt);
  const { reason, error } = await conversation.finish({ type: 'prompt', message: userMessage(task) });
  clearTimeout(timer);
  signal.removeEventListener('abort', interrupt);
  signal.throwIfAborted();
  if (reason === 'failed') throw new CairnError(error);
  if (reason !== 'interrupted') return reason === 'limit' ? error : undefined;
  if (blamed) throw new CairnError(`The provider was not answering when the time limit of ${seconds} s ran out.`);
  return `Stopped at the time limit of ${seconds} s.`;
}

async function work(
  conversation: Conversation,
  { lesson, task }: Attempt,
  context: AttemptContext,
): Promise<Pick<Result, 'outcome' | 'note' | 'ms'>> {
  const { app, signal, report } = context;
  const { root } = conversation.workspace;
  const shell = lessonShell(app, conversation);
  let began: number | undefined;
  const elapsed = (): number => (began === undefined ? 0 : Math.round(performance.now() - began));
  try {
    report('setting up');
    await conversation.checkReady();
    await prepareFolder(lesson, root, shell, signal);
    began = performance.now();
    const stopped = await takeTurn(conversation, task, context);
    const ms = elapsed();
    report('grading');
    const { outcome, summary } = await grade(lesson, root, shell, signal);
    return { outcome, note: stopped ? `${stopped} ${summary}` : summary, ms };
  } catch (error) {
    signal.throwIfAborted();
    // A session is saved with its first message, and this one must be there to explain its error.
    if (!conversation.session.saved) conversation.agent.history.append(userMessage(task));
    return { outcome: 'error', note: messageOf(error), ms: elapsed() };
  }
}

/** One attempt, as a session of the app's project in a folder of its own. Rejects when it is interrupted. */
export function runAttempt(attempt: Attempt, context: AttemptContext): Promise<Result> {
  const { lesson, model, number } = attempt;
  return withScratchFolder(async (root) => {
    const conversation = context.app.start({ ...context.options, root, model });
    const { session, features } = conversation;
    try {
      session.update({ title: titleFrom(`${lesson.name} · ${model} · attempt ${number}`) });
      bindLesson(conversation, lesson);
      const ending = await work(conversation, attempt, context);
      features.lesson.label(ending.outcome, 'lesson_evaluate', ending.note);
      const { input: inputTokens, output: outputTokens, cost = null } = conversation.totals;
      return {
        lessonId: lesson.name,
        model,
        attempt: number,
        sessionId: session.id,
        ...ending,
        inputTokens,
        outputTokens,
        cost,
      };
    } catch (error) {
      features.lesson.label('abandoned', 'lesson_evaluate', 'The batch run was interrupted.');
      throw error;
    } finally {
      await conversation.close();
    }
  });
}
