import type { Choice, CommandContext, CommandResult, SlashCommand } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import { OUTCOMES } from '../../store/session-info.ts';
import { oneOf } from '../command-input.ts';
import type { LessonParts } from './binding.ts';

type Context = CommandContext & { lessons: LessonParts };

async function pickLesson({ lessons }: Context): Promise<CommandResult> {
  const { project, session } = lessons.context;
  const { loadLessons, describeProblem } = await import('./lesson.ts');
  const { items: all, problems } = loadLessons(project);
  const { lessonId } = session.info;
  const items = all.map(
    ({ name, title, task, prompt }): Choice => ({
      label: name,
      hint: title,
      current: name === lessonId,
      preview: () => ({ kind: 'markdown', text: [task, prompt].filter(Boolean).join('\n\n') }),
      command: `/lesson ${name}`,
    }),
  );
  if (lessonId) items.push({ label: 'off', hint: 'Work with no lesson', command: '/lesson off' });
  return { choices: { title: 'Lesson', items }, notice: problems.map(describeProblem).join(' ') || undefined };
}

async function reload({ lessons }: Context): Promise<CommandResult> {
  const { project, session } = lessons.context;
  const { loadLessons, findLesson, describeProblem } = await import('./lesson.ts');
  const { bindLesson } = await import('./prepare.ts');
  const { items, problems } = loadLessons(project);
  const { lessonId } = session.info;
  if (lessonId) bindLesson(lessons, findLesson(project, lessonId));
  return { notice: [`Reloaded ${items.length} lessons.`, ...problems.map(describeProblem)].join(' ') };
}

async function start(name: string, { lessons, signal }: Context): Promise<CommandResult> {
  const { project } = lessons.context;
  const { findLesson } = await import('./lesson.ts');
  const { startLesson, taskPrompt } = await import('./prepare.ts');
  const lesson = findLesson(project, name);
  return { notice: await startLesson(lessons, lesson, signal), draft: taskPrompt(lesson) };
}

async function evaluate({ lessons, signal }: Context): Promise<CommandResult> {
  const { project, workspace } = lessons.context;
  const binding = lessons.binding();
  if (!binding) throw new CairnError('This session has no lesson to grade by. Bind one with /lesson or --lesson.');
  if (binding.altered)
    throw new CairnError(
      `This session changed the lesson's own files in ${binding.folder}. Check them, then accept them with /lesson reload.`,
    );
  const [{ findLesson }, { Grader }] = await Promise.all([import('./lesson.ts'), import('./grading/grader.ts')]);
  const lesson = findLesson(project, binding.name);
  const grader = new Grader(lessons);
  const { outcome, summary, feedback } = await grader
    .grade(lesson, workspace.root, signal)
    .finally(() => grader.close());
  lessons.label(outcome, 'lesson_evaluate', summary);
  return {
    display: feedback ? { kind: 'output', text: feedback } : undefined,
    notice: `${lesson.name} is ${outcome === 'error' ? 'labelled error' : outcome}. ${summary}`,
    failed: outcome !== 'green',
  };
}

export const lessonCommands: SlashCommand<Context>[] = [
  {
    name: 'lesson',
    aliases: ['lessons'],
    group: 'Lessons',
    args: '[id|reload|off]',
    description: 'Bind a lesson to this session',
    idleOnly: true,
    run(word, context) {
      if (!word) return pickLesson(context);
      if (word === 'reload') return reload(context);
      if (word !== 'off') return start(word, context);
      context.lessons.bind(undefined);
      return { notice: 'This session has no lesson now.' };
    },
  },
  {
    name: 'evaluate',
    group: 'Lessons',
    description: "Grade the workspace by the session's lesson",
    idleOnly: true,
    run: (_, context) => evaluate(context),
  },
  {
    name: 'outcome',
    group: 'Lessons',
    args: '[label] [note]',
    description: 'Label how this session ended',
    run(args, { lessons, interactive }) {
      const { session } = lessons.context;
      const [, word = '', note] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
      if (!word && interactive) {
        const items = OUTCOMES.map((label) => ({
          label,
          current: label === session.info.outcome,
          command: `/outcome ${label}`,
        }));
        return { choices: { title: 'Outcome', items } };
      }
      if (!word) throw new CairnError(`/outcome needs a label: ${OUTCOMES.join(', ')}.`);
      const outcome = oneOf('an outcome', word, OUTCOMES);
      if (!session.saved)
        throw new CairnError(`There is no session to label${interactive ? ' yet.' : '. Add -c or -r <id>.'}`);
      lessons.label(outcome, 'manual', note);
      return { notice: outcome === 'unlabeled' ? 'Removed the label.' : `Labelled ${outcome}.` };
    },
  },
];
