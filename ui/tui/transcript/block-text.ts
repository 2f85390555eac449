import type { Display } from '../../../src/index.ts';
import { stripStyles } from '../../text/width.ts';
import type { Block, Call } from './blocks.ts';

function displayTexts(display: Display): string[] {
  switch (display.kind) {
    case 'diff':
      return display.files.flatMap(({ path, hunks }) => [
        ...(display.files.length > 1 ? [path] : []),
        hunks.flatMap(({ lines }) => lines.map((line) => line.slice(1))).join('\n'),
      ]);
    case 'command':
      return [display.command];
    case 'todos':
      return display.items.map(({ text }) => text);
    case 'table':
      return [display.header ?? [], ...display.rows].map((cells) => cells.join('  '));
    default:
      return [stripStyles(display.text)];
  }
}

function callTexts({ subject, steps, output, result }: Call): string[] {
  const shown = result?.display && (result.ok || result.display.kind === 'output') ? result.display : undefined;
  return [
    subject,
    ...steps.flatMap((step) => (step.kind === 'read' && step.result?.ok ? step.subject : callTexts(step))),
    ...(shown ? displayTexts(shown) : [result?.text ?? stripStyles(output)]),
  ];
}

/** What a block shows when it is expanded, as it was written. */
export function blockTexts(block: Block): string[] {
  switch (block.kind) {
    case 'calls':
      return block.calls.flatMap(callTexts);
    case 'shell':
      return [block.command, stripStyles(block.result?.output ?? block.output)];
    case 'shown':
      return [block.command ?? '', ...displayTexts(block.display)];
    case 'closing':
      return [...block.checks.map(({ output = '' }) => stripStyles(output)), ...block.files.map(({ path }) => path)];
    default:
      return [block.text];
  }
}
