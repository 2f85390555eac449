import { CairnError, messageOf } from '../../../protocol/errors.ts';
import type { AgentEvent } from '../../../protocol/events.ts';
import { userMessage } from '../../../protocol/messages.ts';
import type { SessionOptions } from '../../../protocol/options.ts';
import { titleFrom } from '../../../store/session-info.ts';
import { withScratchFolder } from '../copy-tree.ts';
import { grade } from '../grade.ts';
import { lessonShell } from '../lesson-shell.ts';
import { bindLesson, prepareFolder } from '../prepare.ts';
import type { Attempt, Result } from './plan.ts';
import { ProviderWatch } from './provider-watch.ts';
import type { AttemptSession, Runner } from './runner.ts';

export interface AttemptContext {
  runner: Runner;
  options: SessionOptions;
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
async function takeTurn(session: AttemptSession, task: string, context: AttemptContext): Promise<string | undefined> {
  const { seconds, signal, report } = context;
  signal.throwIfAborted();
  const provider = new ProviderWatch();
  let blamed = false;
  session.subscribe((event) => {
    provider.hear(event, performance.now());
    const doing = doingOf(event);
    if (doing) report(doing);
  });
  const interrupt = (): void => session.send({ type: 'interrupt' });
  const timer = setTimeout(() => {
    blamed = provider.isToBlame(performance.now(), seconds * 1000);
    interrupt();
  }, seconds * 1000);
  signal.addEventListener('abort', interrupt);
  const { reason, error } = await session.finish({ type: 'prompt', message: userMessage(task) });
  clearTimeout(timer);
  signal.removeEventListener('abort', interrupt);
  signal.throwIfAborted();
  if (reason === 'failed') throw new CairnError(error);
  if (reason !== 'interrupted') return reason === 'limit' ? error : undefined;
  if (blamed) throw new CairnError(`The provider was not answering when the time limit of ${seconds} s ran out.`);
  return `Stopped at the time limit of ${seconds} s.`;
}

async function work(
  session: AttemptSession,
  { lesson, task }: Attempt,
  context: AttemptContext,
): Promise<Pick<Result, 'outcome' | 'note' | 'ms'>> {
  const { signal, report } = context;
  const { context: own } = session.features.lessons.parts;
  const { root } = own.workspace;
  const shell = lessonShell(own);
  let began: number | undefined;
  const elapsed = (): number => (began === undefined ? 0 : Math.round(performance.now() - began));
  try {
    report('setting up');
    await session.checkReady();
    await prepareFolder(lesson, root, shell, signal);
    began = performance.now();
    const stopped = await takeTurn(session, task, context);
    const ms = elapsed();
    report('grading');
    const { outcome, summary } = await grade(lesson, root, shell, signal);
    return { outcome, note: stopped ? `${stopped} ${summary}` : summary, ms };
  } catch (error) {
    signal.throwIfAborted();
    // A session is saved with its first message, and this one must be there to explain its error.
    if (!own.session.saved) own.session.append(userMessage(task));
    return { outcome: 'error', note: messageOf(error), ms: elapsed() };
  }
}

/** One attempt, as a session of the project in a folder of its own. Rejects when it is interrupted. */
export function runAttempt(attempt: Attempt, context: AttemptContext): Promise<Result> {
  const { lesson, model, number } = attempt;
  return withScratchFolder(async (root) => {
    const session = context.runner.start({ ...context.options, attended: false, root, model });
    const lessons = session.features.lessons.parts;
    try {
      lessons.context.session.update({ title: titleFrom(`${lesson.name} · ${model} · attempt ${number}`) });
      bindLesson(lessons, lesson);
      const ending = await work(session, attempt, context);
      lessons.label(ending.outcome, 'lesson_evaluate', ending.note);
      const { input: inputTokens, output: outputTokens, cost = null } = session.status.totals;
      return {
        lessonId: lesson.name,
        model,
        attempt: number,
        sessionId: lessons.context.session.id,
        ...ending,
        inputTokens,
        outputTokens,
        cost,
      };
    } catch (error) {
      lessons.label('abandoned', 'lesson_evaluate', 'The batch run was interrupted.');
      throw error;
    } finally {
      await session.close();
    }
  });
}
