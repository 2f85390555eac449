import { expect, test, vi } from 'vitest';
import { QuestionDialog } from '../../../../ui/tui/dialogs/question-dialog.tsx';
import { mount } from '../../../support/ink.tsx';

const file = (path, status) => ({ path, status, added: 1, removed: 0, hunks: [] });

function confirming(setApart) {
  const files = [file('a.ts', 'modified'), file('notes.md', 'deleted'), file('todo.md', 'modified')];
  const question = { kind: 'confirm', title: 'Undo?', preview: { kind: 'diff', files }, setApart };
  const onAnswer = vi.fn();
  return { onAnswer, view: mount(<QuestionDialog question={question} maxHeight={20} onAnswer={onAnswer} />, 80) };
}

test('the files that are set apart come first, and k leaves them all out', () => {
  const { view, onAnswer } = confirming(['todo.md']);
  expect(view.text()).toMatch(/perhaps by you.*\n.*todo\.md.*\n.*by Cairn.*\n.*✗ delete +notes\.md/);
  view.press('k');
  expect(onAnswer.mock.calls).toEqual([[{ choice: 'yes', leaveOut: ['todo.md'] }]]);
});

test('a digit leaves one of them out, and takes it in again', () => {
  const { view, onAnswer } = confirming(['notes.md', 'todo.md']);
  view.press('1', '2', '2');
  expect(view.text()).toMatch(/keep +notes\.md +left as it is/);
  expect(view.text()).not.toContain('delete');
  view.press('y');
  expect(onAnswer.mock.calls).toEqual([[{ choice: 'yes', leaveOut: ['notes.md'] }]]);
});
