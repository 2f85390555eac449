import fs from 'node:fs';
import { messageOf } from '../../protocol/errors.ts';
import type { Gate } from '../../protocol/gate.ts';
import type { UserMessage } from '../../protocol/messages.ts';
import type { Workspace } from '../../protocol/workspace.ts';

/** The scripts that put no space between words. Korean joins its particles to them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\u3001-\u303f\u30fc\uff01-\uff65`;
/** After any other letter, an `@` is part of an address. The name is only looked ahead at, since it may hold the next. */
const MENTION = new RegExp(
  String.raw`(?<=^|[\s(“‘«¿¡${UNSPACED}])@(?=(?:"([^"\n]+)"([:#]\S*)?|((?:\\.|[^ \t\r\n]){1,1024})))`,
  'gu',
);
/** Where a name may end, though no space follows. */
const ENDING = new RegExp(String.raw`[\s”’»…${UNSPACED}]`, 'gu');
const TRAILING_PUNCTUATION = /[.,;:!?)'`]+$/;
const RANGE = /(?::(\d{1,9})(?:[-–](\d{1,9})|:\d+)?|#L(\d{1,9})(?:[-–]L?(\d{1,9}))?)$/;
/** Unlike `@types/node` or `@app.route`, this can hardly be anything but a file. */
const LOOKS_LIKE_FILE = /\/[^/@]+\.[a-z]\w{0,5}$/i;
const MAX_ATTACHMENTS = 20;
const MOST_MISSING_NAMED = 3;

interface Mention {
  path: string;
  lines?: { from: number; to: number };
}

function exists(workspace: Workspace, path: string): boolean {
  try {
    return path !== '' && fs.existsSync(workspace.resolve(path));
  } catch {
    return false;
  }
}

/** A name as it stands, and then as a name with lines after it. */
function withRange(name: string): Mention[] {
  const range = RANGE.exec(name);
  if (!range) return [{ path: name }];
  const [first = 1, last = first] = range.slice(1).filter(Boolean).map(Number);
  const lines = { from: Math.max(1, Math.min(first, last)), to: Math.max(1, first, last) };
  return [{ path: name }, { path: name.slice(0, range.index), lines }];
}

/** All that the text after an `@` could mean, the longest first. */
function readings(written: string): Mention[] {
  const shorter = [...written.matchAll(ENDING)].map(({ index }) => written.slice(0, index)).reverse();
  return [written, ...shorter]
    .flatMap((name) => [name, name.replace(TRAILING_PUNCTUATION, '')])
    .flatMap((name) => [name, name.replace(/\\(.)/g, '$1')])
    .filter((name, at, all) => name !== all[at - 1])
    .flatMap(withRange);
}

/** What a prompt names with `@`. Anything that neither exists nor looks like a file is just text. */
function mentionsIn(text: string, workspace: Workspace): { found: Mention[]; missing: string[] } {
  const found = new Map<string, Mention>();
  const missing = new Set<string>();
  for (const [, quoted, after = '', bare = ''] of text.matchAll(MENTION)) {
    const candidates = quoted
      ? [{ path: quoted, lines: readings(after).find(({ lines }) => lines)?.lines }]
      : readings(bare);
    const isFile = ({ path }: Mention): boolean => LOOKS_LIKE_FILE.test(path);
    // A file that is not there must not be taken for the folder that its name starts with.
    const meant = candidates.findLast(isFile);
    const mention = candidates.find(({ path }) => exists(workspace, path) && !(meant && path.endsWith('/')));
    if (mention) found.set(JSON.stringify(mention), mention);
    else if (meant) missing.add(meant.path);
  }
  return { found: [...found.values()], missing: [...missing] };
}

export interface Attachments {
  parts: UserMessage['content'];
  /** Why each one that was left out was left out. */
  problems: string[];
}

export async function attachMentions(text: string, workspace: Workspace, gate: Gate): Promise<Attachments> {
  const { found, missing } = mentionsIn(text, workspace);
  const problems = missing
    .slice(0, MOST_MISSING_NAMED)
    .map((path) => `${path} was not attached: there is no such file.`);
  const attachments: Attachments = { parts: [], problems };
  if (found.length > MAX_ATTACHMENTS) problems.push(`Only the first ${MAX_ATTACHMENTS} files were attached.`);
  for (const { path, lines } of found.slice(0, MAX_ATTACHMENTS)) {
    const { attach } = await import('../../tools/files/attach.ts');
    try {
      if (gate.canRead(path)) attachments.parts.push(...(await attach(workspace, path, lines)));
      else problems.push(`${path} was not attached: a deny rule hides it.`);
    } catch (error) {
      problems.push(`${path} was not attached. ${messageOf(error)}`);
    }
  }
  return attachments;
}
