/** Valid and common syntax that the grammars do not know. Each is respelt as syntax that they do, of the same length. */

type Respelling = [found: RegExp, fill: string];

const JAVASCRIPT: Respelling[] = [
  // A bare & in JSX text. Wherever & is an operator, | is one too.
  [/&/g, '|'],
  // A function named like the keyword.
  [/\busing(?=\()/g, '_'],
];

const TYPESCRIPT: Respelling[] = [
  ...JAVASCRIPT,
  [/(?<=\bexport )type(?= \*)/g, ' '],
  // The type argument of a tagged template: sql<Row[]>`…`.
  [/(?<=\w)<(?:[^<>`'"\n]|<[^<>`'"\n]{0,200}>){1,200}>(?=`)/g, ' '],
  [/\bimport\((['"])[^'"\n]{1,200}\1\)(?=\.)/g, '_'],
];

const CSS: Respelling[] = [
  // What follows an at-rule's name is open-ended: range queries, container names, Tailwind's directives.
  [/(?<=^[ \t]*@(?:media|container|supports|custom-variant|variant|utility) )[^{};\n]+(?=[{;])/gm, 'x'],
  [/(?<=^[ \t]*--[\w-]*)\*(?=:)/gm, 'x'],
];

const RESPELLINGS: Record<string, Respelling[]> = {
  css: CSS,
  javascript: JAVASCRIPT,
  tsx: TYPESCRIPT,
  typescript: TYPESCRIPT,
};

export function withoutGaps(grammar: string, text: string): string {
  return (RESPELLINGS[grammar] ?? []).reduce(
    (respelt, [found, fill]) => respelt.replace(found, (match) => fill.repeat(match.length)),
    text,
  );
}
