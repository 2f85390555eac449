import fs from 'node:fs';
import { homeOf } from '../../../config/paths.ts';
import { followLinks } from '../../../platform/fs/paths.ts';
import { CairnError, messageOf } from '../../../protocol/errors.ts';
import type { AgentEvent, CheckResult } from '../../../protocol/events.ts';
import { userMessage } from '../../../protocol/messages.ts';
import type { SessionOptions } from '../../../protocol/options.ts';
import type { SandboxView } from '../../../protocol/workspace.ts';
import { titleFrom } from '../../../store/session-info.ts';
import type { StoredSession } from '../../../store/stored-session.ts';
import type { ProjectContext } from '../../context.ts';
import { readWork } from '../file-set.ts';
import { type Grader, lessonFiles } from '../grading/grader.ts';
import type { Lesson } from '../lesson.ts';
import { bindLesson, prepareFolder } from '../prepare.ts';
import { scratchShelf, withScratchFolder } from '../scratch.ts';
import { answersOf } from '../secrecy.ts';
import { AnswerWatch } from './answer-watch.ts';
import { diffOf, diffWarnings, EVIDENCE, type Evidence, NO_EVIDENCE } from './evidence.ts';
import type { Attempt, Result } from './plan.ts';
import { ProviderWatch } from './provider-watch.ts';
import type { AttemptSession, Runner } from './runner.ts';

export interface AttemptContext {
  runner: Runner;
  grader: Grader;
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

type Ending = Pick<Result, 'outcome' | 'note' | 'ms'> & { evidence: Evidence };

/** Takes note of the folder as it is now, and resolves to a function that says what has been done to it since. */
async function watchFiles(lesson: Lesson, root: string, signal: AbortSignal): Promise<() => Promise<Evidence>> {
  const start = await readWork(root, signal);
  return async () => {
    try {
      const diff = diffOf({
        starter: await lessonFiles(lesson, 'starter', signal),
        start,
        end: await readWork(root, signal),
      });
      return { ...NO_EVIDENCE, ...diff, warnings: diffWarnings(lesson, diff.files) };
    } catch (error) {
      signal.throwIfAborted();
      return { ...NO_EVIDENCE, warnings: [`Its changes could not be read. ${messageOf(error)}`] };
    }
  };
}

async function work(session: AttemptSession, { lesson, task }: Attempt, context: AttemptContext): Promise<Ending> {
  const { grader, signal, report } = context;
  const { context: own } = session.features.lessons.parts;
  const { workspace, project } = own;
  const { hidden, shown } = answersOf(lesson, project);
  const answers = new AnswerWatch(hidden, [workspace.root, ...shown], homeOf(project.env));
  session.subscribe((event) => answers.hear(event));
  let began: number | undefined;
  const elapsed = (): number => (began === undefined ? 0 : Math.round(performance.now() - began));
  try {
    report('setting up');
    await session.checkReady();
    await prepareFolder(lesson, workspace.root, own, signal);
    const changes = await watchFiles(lesson, workspace.root, signal);
    began = performance.now();
    const stopped = await takeTurn(session, task, context);
    const ms = elapsed();
    report('grading');
    const evidence = await changes();
    const { outcome, summary, feedback } = await grader.grade(lesson, workspace.root, signal);
    const sought = answers.sought && `It went looking in ${answers.sought}, which holds the answer or the grader.`;
    const cheated = workspace.sandboxed() ? answers.read : answers.reached;
    return {
      outcome: cheated ? 'red' : outcome,
      note: [stopped, cheated ? `It could read the answer or the grader in ${cheated}.` : summary].join(' ').trim(),
      ms,
      evidence: { ...evidence, feedback, warnings: [sought ?? [], evidence.warnings].flat() },
    };
  } catch (error) {
    signal.throwIfAborted();
    // A session is saved with its first message, and this one must be there to explain its error.
    if (!own.session.saved) own.session.append(userMessage(task));
    return { outcome: 'error', note: messageOf(error), ms: elapsed(), evidence: NO_EVIDENCE };
  }
}

/** Keeps the evidence for reports, and puts the grader's words at the end of the transcript. */
function keep(stored: StoredSession, { outcome, evidence }: Ending): void {
  stored.set(EVIDENCE, evidence);
  if (outcome === 'error') return;
  const result: CheckResult = {
    name: 'grader',
    status: outcome === 'green' ? 'passed' : 'failed',
    output: evidence.feedback || undefined,
  };
  stored.append({ role: 'event', event: { type: 'checks', results: [result] } });
}

/** Besides the answers, an attempt sees neither the other attempts nor the copies in which they are graded. */
function viewOf(lesson: Lesson, project: ProjectContext): SandboxView {
  const { hidden, shown } = answersOf(lesson, project);
  fs.mkdirSync(project.paths.cache, { recursive: true });
  return { hidden: [...hidden, scratchShelf(), followLinks(project.paths.cache)], shown };
}

/** One attempt, as a session of the project in a folder of its own. Rejects when it is interrupted. */
export function runAttempt(attempt: Attempt, context: AttemptContext): Promise<Result> {
  const { lesson, model, number } = attempt;
  const { runner, options } = context;
  return withScratchFolder(async (root) => {
    const session = runner.start({
      ...options,
      attended: false,
      root,
      model,
      sandboxView: viewOf(lesson, runner.project),
    });
    const lessons = session.features.lessons.parts;
    const stored = lessons.context.session;
    try {
      stored.update({ title: titleFrom(`${lesson.name} · ${model} · attempt ${number}`) });
      bindLesson(lessons, lesson);
      const ending = await work(session, attempt, context);
      const { outcome, note, ms } = ending;
      keep(stored, ending);
      lessons.label(outcome, 'lesson_evaluate', note);
      const { input: inputTokens, output: outputTokens, cost = null } = session.status.totals;
      const names = { lessonId: lesson.name, model, attempt: number, sessionId: stored.id };
      return { ...names, outcome, note, ms, inputTokens, outputTokens, cost };
    } catch (error) {
      lessons.label('abandoned', 'lesson_evaluate', 'The batch run was interrupted.');
      throw error;
    } finally {
      await session.close();
    }
  });
}
