import { type FileDiff, patchLines } from '../../protocol/display.ts';
import type { Block } from './document.ts';

/** Each file's name and what became of it, over its patch. */
export function diffBlocks(files: FileDiff[]): Block[] {
  return files.flatMap((file): Block[] => {
    const { path, from, status, added, removed, note } = file;
    const facts = [from ? `${from} → ${path}` : path, status, added + removed > 0 && `+${added} −${removed}`, note];
    const name: Block = { kind: 'text', tone: 'muted', text: facts.filter(Boolean).join(' · ') };
    return file.hunks.length ? [name, { kind: 'code', language: 'diff', text: patchLines(file).join('\n') }] : [name];
  });
}
