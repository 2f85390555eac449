import path from 'node:path';
import { pathToFileURL } from 'node:url';

/**
 * Notes that the screen leaves in its own rows. They have the form of style codes, so measuring and wrapping give them
 * no width, and the painter takes them out.
 */
export const MARKS = {
  /** A line's own text starts here: what is before it is a gutter. */
  text: '\x1b[990m',
  /** As `text`, on a row that goes on from the one above. */
  joined: '\x1b[991m',
  /** As `joined`, where the wrap took a space. */
  spaced: '\x1b[992m',
  /** The text ends here: what follows is padding. */
  end: '\x1b[993m',
} as const;

/** A link is a style, so that it goes on across a wrap. Its opening code spells its target. */
export const [LINK_OPENS, LINK_CLOSES] = [997, 996];
const LONGEST_TARGET = 2000;
const ANY_MARK = /\x1b\[(99[0-7])([\d:]*)m/g;

/** `target` is a web address, or the path of a file. */
export function linked(text: string, target: string): string {
  if (!text || target.length > LONGEST_TARGET) return text;
  return `\x1b[${LINK_OPENS}:${Buffer.from(target).join(':')}m${text}\x1b[${LINK_CLOSES}m`;
}

/** Either way, no control character is left in it. */
function addressOf(spelt: string, folder: string): string {
  const target = Buffer.from(spelt.split(':').slice(1).map(Number)).toString();
  if (/^https?:\/\//i.test(target)) return URL.canParse(target) ? new URL(target).href : '';
  return pathToFileURL(path.resolve(folder, target)).href;
}

/** For the terminal: the marks go, and links become OSC 8. A relative path starts from `folder`. */
export function resolveMarks(styled: string, folder: string): string {
  return styled.replace(ANY_MARK, (_mark, code: string, spelt: string) => {
    if (Number(code) < LINK_CLOSES) return '';
    return `\x1b]8;;${Number(code) === LINK_OPENS ? addressOf(spelt, folder) : ''}\x1b\\`;
  });
}
