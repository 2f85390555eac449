import lines from './lines.md';

export interface Move {
  text: string;
  calls?: Array<[name: string, args: object]>;
}

export function say(heading: string): string {
  const section = lines.split(/^## /m).find((candidate) => candidate.startsWith(`${heading}\n`));
  if (!section) throw new Error(`The demo has no line "${heading}".`);
  return section.slice(heading.length).trim();
}
