import type { Splice } from '../../platform/fs/encoding.ts';

const SPACES_PER_TAB = 4;

/**
 * The runs of whole lines that equal `wanted` but for spaces and tabs, each with the replacement
 * indented as the file is there. All three texts have LF endings.
 */
export function looseMatches(text: string, wanted: string, replacement: string): Splice[] {
  const lines = text.split('\n');
  const keys = lines.map(squeeze);
  const oldLines = wanted.replace(/^\n/, '').replace(/\n$/, '').split('\n');
  const oldKeys = oldLines.map(squeeze);
  if (!oldKeys.some(Boolean)) return [];
  const [before, after] = [Number(wanted.startsWith('\n')), Number(wanted.endsWith('\n'))];
  const splices: Splice[] = [];
  let start = 0;
  for (const [index, line] of lines.entries()) {
    if (start >= before && oldKeys.every((key, offset) => keys[index + offset] === key)) {
      const found = lines.slice(index, index + oldLines.length);
      const end = start + found.join('\n').length + after;
      const adapted = adapt(replacement, oldLines, found);
      if (adapted !== undefined) {
        // The file may lack the final newline that the edit assumed.
        const unterminated = end > text.length;
        splices.push({
          start: start - before,
          end: Math.min(end, text.length),
          text: unterminated ? adapted.replace(/\n$/, '') : adapted,
        });
      }
    }
    start += line.length + 1;
  }
  return splices;
}

export function squeeze(line: string): string {
  return line.trim().replace(/[ \t]{2,}|\t/g, ' ');
}

function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

/** Undefined when the lines are nested differently, which in Python or YAML makes them other code. */
function adapt(replacement: string, oldLines: string[], found: string[]): string | undefined {
  const indents = new Map<string, string>();
  for (const [index, line] of oldLines.entries()) {
    if (!line.trim()) continue;
    const [given, actual] = [indentOf(line), indentOf(found[index] ?? '')];
    if ((indents.get(given) ?? actual) !== actual) return undefined;
    indents.set(given, actual);
  }
  if (new Set(indents.values()).size < indents.size) return undefined;
  return replacement
    .split('\n')
    .map((line) => {
      if (!line.trim()) return line;
      const given = indentOf(line);
      return found[oldLines.indexOf(line)] ?? (indents.get(given) ?? scale(given, indents)) + line.slice(given.length);
    })
    .join('\n');
}

/** The file's form of an indent that the matched lines do not have, in proportion to those that they do. */
function scale(given: string, indents: Map<string, string>): string {
  const known = [...indents].sort(([a], [b]) => a.length - b.length);
  const [lowGiven, lowActual] = known[0] ?? ['', ''];
  const [highGiven, highActual] = known.at(-1) ?? ['', ''];
  const givenUnit = highGiven[0] ?? given[0] ?? ' ';
  const unit = highActual[0] ?? givenUnit;
  let ratio = 1;
  if (highGiven.length > lowGiven.length) {
    ratio = (highActual.length - lowActual.length) / (highGiven.length - lowGiven.length);
  } else if (unit !== givenUnit) {
    const usual = unit === '\t' ? 1 / SPACES_PER_TAB : SPACES_PER_TAB;
    ratio = lowGiven ? lowActual.length / lowGiven.length : usual;
  }
  return unit.repeat(Math.max(0, lowActual.length + Math.round((given.length - lowGiven.length) * ratio)));
}
