import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

/** The files of a lesson called `sum` in the user's own folder, which needs no trust. */
export function sumLesson({ fields = 'evaluate: sh grade.sh', files = {}, at = '../home/cairn/lessons/sum' } = {}) {
  const all = {
    'lesson.md': `---\ntitle: Sum\ntask: Make answer.txt hold 42.\n${fields}\n---\nThink in sixes and sevens.\n`,
    'starter/answer.txt': '0\n',
    'grader/grade.sh': 'grep -qx 42 answer.txt\n',
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([name, body]) => [`${at}/${name}`, body]));
}

/** A project with a conversation that may do anything. */
export async function working(files = {}, options = {}) {
  const p = await project({ files, settings: { checks: { when: 'never' } } });
  const cairn = p.open({ mode: 'auto' }, options);
  const session = cairn.start();
  return {
    p,
    cairn,
    session,
    run: (line, context) => slash(session, line, context),
    talk: (...script) => p.talk(session, script),
    label: () => `${session.stored.info.outcome}/${session.stored.info.outcomeSource}`,
  };
}
