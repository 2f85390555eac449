import heading from './memory.md';
import { lineOf, MEMORY_SCOPES, type Memory, type MemoryScope } from './store.ts';

const INDEX = /^<memory scope="(\w+)">\n(.*?)^<\/memory>/gms;
const CHANGE = /^(Remembered|Forgotten) \((\w+)\): (.*)$/gm;

/** Empty when nothing is remembered. */
export function indexText(memory: Memory, scopes: readonly MemoryScope[] = MEMORY_SCOPES): string {
  const blocks = scopes.flatMap((scope) => {
    const topics = memory.topics(scope);
    const lines = [...memory.facts(scope).map(lineOf), ...(topics.length ? [`Topics: ${topics.join(', ')}`] : [])];
    return lines.length ? [`<memory scope="${scope}">\n${lines.join('\n')}\n</memory>`] : [];
  });
  return blocks.length ? `${heading}\n${blocks.join('\n')}` : '';
}

/** Each fact of a prompt's index, in the form that a note gives it. */
function factsIn(system: string): Set<string> {
  const at = system.lastIndexOf(heading);
  const blocks = at < 0 ? [] : [...system.slice(at).matchAll(INDEX)];
  return new Set(
    blocks.flatMap(([, scope, lines = '']) => lines.match(/(?<=^- ).*/gm)?.map((fact) => `(${scope}): ${fact}`) ?? []),
  );
}

/**
 * The note that brings the model from what it has been told to the `current` index; empty if it knows.
 * It works from the stored prompt and notes themselves, so it holds after a resume, a fork or a compaction.
 */
export function changesNote(current: string, system: string, notes: string[]): string {
  const told = factsIn(system);
  for (const [, change, scope, fact] of notes.join('\n').matchAll(CHANGE))
    if (change === 'Remembered') told.add(`(${scope}): ${fact}`);
    else told.delete(`(${scope}): ${fact}`);
  const now = factsIn(current);
  return [
    ...[...told].filter((fact) => !now.has(fact)).map((fact) => `Forgotten ${fact}`),
    ...[...now].filter((fact) => !told.has(fact)).map((fact) => `Remembered ${fact}`),
  ].join('\n');
}
