import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const IMAGE = /^\/[^\n]*\.(png|jpe?g|gif|webp)$/i;
/** A word as a shell would read it, which is how most terminals write a dropped file. */
const WORD = /(?:'[^']*'|"[^"]*"|\\.|[^ \t\r\n])+/g;
const LONGEST = 10_000;

function pathOf(word: string): string {
  const unquoted = word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3');
  try {
    return unquoted.startsWith('file://') ? fileURLToPath(unquoted) : unquoted;
  } catch {
    return unquoted;
  }
}

function mentionOf(path: string): string {
  if (path.includes('"')) return `@${path.replace(/[\\ "]/g, '\\$&')}`;
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

/** A paste that is nothing but the paths of images, as the mentions that attach them. `missing` is one that is not there. */
export function droppedImages(pasted: string): { mentions: string; missing?: string } | undefined {
  const text = pasted.trim();
  if (text.length > LONGEST) return undefined;
  const paths = IMAGE.test(text) && existsSync(text) ? [text] : (text.match(WORD) ?? []).map(pathOf);
  if (paths.length === 0 || !paths.every((path) => IMAGE.test(path))) return undefined;
  return { mentions: `${paths.map(mentionOf).join(' ')} `, missing: paths.find((path) => !existsSync(path)) };
}
