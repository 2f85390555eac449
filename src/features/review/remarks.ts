import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { CairnError } from '../../protocol/errors.ts';
import { textOf, type UserMessage, userMessage } from '../../protocol/messages.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { Remark } from './api.ts';
import { locate, type NumberedLine } from './pins.ts';
import commentsPrompt from './prompts/comments.md';

const KEY = 'review:remarks';
const Stored = z.object({
  remarks: z.array(
    z.object({
      id: z.string(),
      kind: z.enum(['comment', 'draft', 'finding']),
      path: z.string(),
      line: z.number(),
      removed: z.boolean().optional(),
      text: z.string(),
      quote: z.tuple([z.string(), z.string(), z.string()]).optional(),
    }),
  ),
  /** The last prompt that was made of comments, and where the history ended then. */
  offered: z.object({ ids: z.array(z.string()), text: z.string(), from: z.number() }).optional(),
});

function described(remark: Remark, lines: readonly NumberedLine[]): string {
  const { path, line, removed, quote, text } = remark;
  if (!quote) return `${path}${line > 0 ? `:${line}` : ''}\n${text}`;
  const now = removed ? undefined : locate(remark, lines);
  const why = removed ? `removed line ${line}` : `was line ${line}, since changed or taken back`;
  return `${path}${now ? `:${now.line}` : ` (${why})`}\n> ${quote[1]}\n${text}`;
}

/** A session's comments and findings. */
export class Remarks {
  private state: z.infer<typeof Stored>;

  constructor(private readonly session: StoredSession) {
    this.state = session.get(KEY, Stored) ?? { remarks: [] };
  }

  /** A comment goes only once its prompt has been stored, so one that a hook refuses is still here. */
  list(): Remark[] {
    const { remarks, offered } = this.state;
    const entries = offered ? this.session.since(offered.from) : [];
    if (offered && entries.some(({ entry }) => entry.role === 'user' && textOf(entry).startsWith(offered.text)))
      this.save({ remarks: remarks.filter(({ id }) => !offered.ids.includes(id)) });
    return this.state.remarks;
  }

  replace(goes: (remark: Remark) => boolean, added: Array<Omit<Remark, 'id'>> = []): void {
    const kept = this.list().filter((remark) => !goes(remark));
    this.save({ ...this.state, remarks: [...kept, ...added.map((remark) => ({ ...remark, id: randomUUID() }))] });
  }

  /** `linesOf` gives a file as it is now, since a line may have moved after it was commented on. */
  asPrompt(linesOf: (path: string) => NumberedLine[]): UserMessage {
    const comments = this.list().filter(({ kind }) => kind === 'comment');
    if (comments.length === 0) throw new CairnError('There are no comments to send.');
    comments.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
    const text = [commentsPrompt.trim(), ...comments.map((one) => described(one, linesOf(one.path)))].join('\n\n');
    this.save({ ...this.state, offered: { ids: comments.map(({ id }) => id), text, from: this.session.end } });
    return userMessage(text);
  }

  private save(state: z.infer<typeof Stored>): void {
    this.state = state;
    this.session.set(KEY, state);
  }
}
