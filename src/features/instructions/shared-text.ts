import { blocksOf } from '../../config/catalogue/markdown.ts';
import { oneLine } from '../../protocol/wording.ts';

/** `cairn import` puts a comment before what it copies. */
const keyOf = (block: string): string => oneLine(block.replace(/^<!--.*-->$/gm, ''));

function sectionsOf(text: string): string[][] {
  const sections: string[][] = [[]];
  for (const block of blocksOf(text.replace(/^<!-- Imported from .* -->$/gm, ''))) {
    if (block.startsWith('#')) sections.push([]);
    sections.at(-1)?.push(block);
  }
  return sections;
}

/** Leaves out the paragraphs that the earlier texts have under the same heading. It is unchanged if there are none. */
export function withoutSharedText(text: string, earlier: string[]): string {
  if (earlier.length === 0) return text;
  // A title often names its own file, and says nothing about what follows.
  const headingOf = ([first = '']: string[]): string => (first.startsWith('##') ? keyOf(first) : '');
  const keysOf = (section: string[]): string[] => section.map((block) => `${headingOf(section)}\n${keyOf(block)}`);
  const said = new Set(earlier.flatMap(sectionsOf).flatMap(keysOf));
  const sections = sectionsOf(text);
  const kept = sections.flatMap((section) => {
    const keys = keysOf(section);
    const fresh = section.filter((_, at) => !said.has(keys[at] ?? ''));
    const [first = ''] = section;
    return fresh.length > 0 && first.startsWith('#') && fresh[0] !== first ? [first, ...fresh] : fresh;
  });
  return kept.length === sections.flat().length ? text : kept.join('\n\n');
}
