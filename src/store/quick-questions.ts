/** A project's quick questions are filed as a project of their own, so that they never become its latest session. */
export function quickQuestionsOf(project: string): string {
  return `${project}#ask`;
}
