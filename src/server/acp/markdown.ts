import { escaped, fenced, table } from '../../platform/document/markdown-text.ts';
import type { Choices } from '../../protocol/command.ts';
import type { Display, FileDiff } from '../../protocol/display.ts';

export function fileHeading({ path, from, status, note }: FileDiff): string {
  return `**${escaped(from ? `${from} → ${path}` : path)}** ${status}${note ? ` (${note})` : ''}`;
}

function patch(file: FileDiff): string {
  const lines = file.hunks.flatMap(({ oldStart, newStart, lines }) => [`@@ -${oldStart} +${newStart} @@`, ...lines]);
  return lines.length ? `${fileHeading(file)}\n\n${fenced(lines.join('\n'), 'diff')}` : fileHeading(file);
}

export function displayMarkdown(display: Display): string {
  switch (display.kind) {
    case 'markdown':
      return display.text;
    case 'command':
      return fenced(display.command, 'sh');
    case 'output':
      return fenced(display.text) + (display.exitCode ? `\n\nExit status ${display.exitCode}` : '');
    case 'diff':
      return display.files.map(patch).join('\n\n');
    case 'table':
      return table(display.rows, display.header);
    case 'todos':
      return display.items
        .map(({ text, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${escaped(text)}`)
        .join('\n');
  }
}

/** An editor has no picker to lend, so each choice is shown with the command that makes it. */
export function choicesMarkdown({ title, items }: Choices): string {
  const rows = items.map(({ label, hint = '', current, command }) => [
    current ? `${label} (current)` : label,
    hint,
    command,
  ]);
  return table(rows, [title, '', 'To choose it']);
}
