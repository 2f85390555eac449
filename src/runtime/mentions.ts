import fs from 'node:fs';
import { messageOf } from '../protocol/errors.ts';
import type { Gate } from '../protocol/gate.ts';
import type { UserMessage } from '../protocol/messages.ts';
import type { Workspace } from '../protocol/workspace.ts';

const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|(\S+))/g;
const MAX_ATTACHMENTS = 20;

function exists(workspace: Workspace, path: string): boolean {
  try {
    return fs.existsSync(workspace.resolve(path));
  } catch {
    return false;
  }
}

/** The existing paths that a prompt names with `@`. Anything else after an `@` is just text. */
function mentionedPaths(text: string, workspace: Workspace): string[] {
  const paths = [...text.matchAll(MENTION)].flatMap(([, quoted, bare = '']) => {
    const candidates = quoted ? [quoted] : [bare, bare.replace(/[.,;:!?)'`]+$/, '')];
    return candidates.find((path) => path && exists(workspace, path)) ?? [];
  });
  return [...new Set(paths)];
}

export interface Attachments {
  parts: UserMessage['content'];
  /** Why each one that was left out was left out. */
  problems: string[];
}

export async function attachMentions(text: string, workspace: Workspace, gate: Gate): Promise<Attachments> {
  const paths = mentionedPaths(text, workspace);
  const attachments: Attachments = { parts: [], problems: [] };
  if (paths.length > MAX_ATTACHMENTS)
    attachments.problems.push(`Only the first ${MAX_ATTACHMENTS} files were attached.`);
  for (const path of paths.slice(0, MAX_ATTACHMENTS)) {
    const { attach } = await import('../tools/files/attach.ts');
    try {
      if (gate.canRead(path)) attachments.parts.push(...(await attach(workspace, path)));
      else attachments.problems.push(`${path} was not attached: a deny rule hides it.`);
    } catch (error) {
      attachments.problems.push(`${path} was not attached. ${messageOf(error)}`);
    }
  }
  return attachments;
}
