import { resolve } from 'node:path';
import * as z from 'zod';
import { maskDeep } from '../../config/secrets.ts';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { diffFile } from '../../platform/fs/file-diff.ts';
import { type FileDiff, patchLines } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { CommandChanges } from '../../protocol/events.ts';
import type { UserMessage } from '../../protocol/messages.ts';
import { shorten } from '../../protocol/wording.ts';
import type { FeatureContext } from '../context.ts';
import type { RecordedEdit, RecordedFile, RecordedFiles } from '../undo/index.ts';
import type { ChangedFile, ChangeSet, PinnedRemark, Place, Remark, Review, ReviewFile, ReviewScope } from './api.ts';
import { findingsIn } from './findings.ts';
import { type NumberedLine, numbered, pinned, quoteOf, sideOf } from './pins.ts';
import restoredNote from './prompts/restored.md';
import takenBackNote from './prompts/taken-back.md';
import { type Reading, readFile } from './read-file.ts';
import { Remarks } from './remarks.ts';
import { Seen } from './seen.ts';

const TAKEN_KEY = 'review:taken-back';
const Taken = z.array(z.object({ step: z.number(), path: z.string(), place: z.string() }));
const MOST_TOLD = 4000;
const MOST_COUNTED = 6;

/** One session's review. What it hands out is masked, as an event is. */
export class LiveReview implements Review {
  private readonly seen: Seen;
  private readonly stored: Remarks;

  constructor(
    private readonly context: FeatureContext,
    private readonly recorded: RecordedFiles,
  ) {
    this.seen = new Seen(context.session);
    this.stored = new Remarks(context.session);
  }

  async changes(scope: ReviewScope = 'session'): Promise<ChangeSet> {
    const { workspace, project } = this.context;
    const { files, caption } =
      scope === 'branch'
        ? await (await import('./branch.ts')).branchChanges(workspace.root, project.env, this.recorded)
        : await this.recorded.changed(scope).then(({ files, prompt }) => ({ files, caption: prompt }));
    const edits = await this.recorded.edits();
    const names = this.mask(files.map(({ path, from }) => ({ path, from })));
    const changed = files.map((source, at): ChangedFile => {
      const history = edits.get(source.absolute) ?? [];
      return {
        ...{ path: source.path, status: source.status, ...names[at] },
        read: async () => (await this.read(source, history)).file,
        takeBack: (id) =>
          this.context.exclusively('Taking a hunk back', (signal) => this.takeBack(source, history, id, signal)),
      };
    });
    return { scope, caption: caption && this.mask(caption), files: changed };
  }

  restore(step?: number): Promise<string> {
    return this.context.exclusively('Restoring a hunk', async (signal) => {
      const taken = this.context.session.get(TAKEN_KEY, Taken) ?? [];
      const standing = await this.recorded.standing(taken.map((one) => one.step));
      const last = taken.findLast((one) => standing.includes(one.step) && one.step === (step ?? one.step));
      if (!last) throw new CairnError('No hunk is taken back, so there is none to restore.');
      await this.recorded.undoStep(last.step, signal);
      this.context.note('undo', `${restoredNote.trim()}\nPlace: ${last.place}`);
      return last.path;
    });
  }

  markSeen(file: ReviewFile, seen = true): void {
    this.seen.mark(file, seen);
  }

  remarks(): Remark[] {
    return this.stored.list();
  }

  remarksOn(file: ReviewFile): PinnedRemark[] {
    return this.remarks().flatMap((remark) => (remark.path === file.path ? pinned(remark, file) : []));
  }

  comment(file: ReviewFile, place: Omit<Place, 'path'>, text: string, kind: 'comment' | 'draft' = 'comment'): void {
    const { line, removed = false } = place;
    const earlier = this.remarksOn(file).find(
      (one) => one.kind !== 'finding' && one.line === line && Boolean(one.removed) === removed,
    );
    const quote =
      earlier?.quote ??
      quoteOf(sideOf(file, removed), place) ??
      (removed ? undefined : quoteOf(this.linesOf(file.path), place));
    if (line !== 0 && !quote) throw new CairnError(`${file.path} has no line ${line} to comment on.`);
    const added = text.trim() ? [{ kind, path: file.path, line, removed, quote, text: this.mask(text.trim()) }] : [];
    this.stored.replace(({ id }) => id === earlier?.id, added);
  }

  removeRemark(id: string): void {
    this.stored.replace((remark) => remark.id === id);
  }

  commentsAsPrompt(): UserMessage {
    return this.stored.asPrompt((path) => this.linesOf(path));
  }

  /** Takes the place of the last review's findings, and says how many there are. */
  pinFindings(review: string, files: readonly FileDiff[]): number {
    const findings = this.mask(findingsIn(review, files));
    this.stored.replace(({ kind }) => kind === 'finding', findings);
    return findings.length;
  }

  /** Counts the lines that the latest step changed in the first of these files. One that cannot be read has none. */
  async lastChanges(paths: readonly string[]): Promise<CommandChanges> {
    const edits = await this.recorded.edits().catch(() => new Map<string, RecordedEdit[]>());
    const latest = [...edits.values()].reduce((most, [edit]) => Math.max(most, edit?.step ?? 0), 0);
    const files = paths.slice(0, MOST_COUNTED).map((path) => {
      const [edit] = edits.get(resolve(this.context.workspace.root, path)) ?? [];
      const sides = edit?.step === latest && this.canRead({ path }) ? edit.read() : undefined;
      const { added = 0, removed = 0 } = sides ? diffFile(path, ...sides) : {};
      return { path, added, removed };
    });
    return { files, count: paths.length };
  }

  private mask<Data>(data: Data): Data {
    return maskDeep(data, this.context.project.providers.secrets());
  }

  private canRead({ path, from = path }: Pick<FileDiff, 'path' | 'from'>): boolean {
    return this.context.gate.canRead(path) && this.context.gate.canRead(from);
  }

  private linesOf(path: string): NumberedLine[] {
    try {
      const text = this.canRead({ path }) ? readPlainText(this.context.workspace.resolve(path)) : undefined;
      return numbered(text ? this.mask(text).replace(/\n$/, '').split('\n') : []);
    } catch {
      return [];
    }
  }

  private async read(source: RecordedFile, history: RecordedEdit[]): Promise<Reading> {
    const reading = await readFile(source, history, this.canRead(source), (lines) => this.mask(lines));
    return { ...reading, file: this.seen.marked(this.mask(reading.file)) };
  }

  private async takeBack(
    source: RecordedFile,
    history: RecordedEdit[],
    id: string,
    signal: AbortSignal,
  ): Promise<number> {
    const { file, rewriteFor } = await this.read(source, history);
    const { path } = file;
    const hunk = file.hunks.find((one) => one.id === id);
    if (!hunk) throw new CairnError(`${path} has changed since that hunk was shown, so nothing was taken back.`);
    if (hunk.refusal) throw new CairnError(`${hunk.refusal} Nothing was changed.`);
    const rewrite = rewriteFor(id);
    const place = rewrite ? `${path}:${hunk.line}` : path;
    const label = `taking back ${place}`;
    const step = await (rewrite ? this.recorded.rewrite([rewrite], label, signal) : source.takeBack(label, signal));

    const { session, note } = this.context;
    session.set(TAKEN_KEY, [...(session.get(TAKEN_KEY, Taken) ?? []), { step, path, place }]);
    const patch = hunk.lines.length > 0 ? shorten(patchLines({ ...file, hunks: [hunk] }).join('\n'), MOST_TOLD) : '';
    const what = rewrite
      ? ''
      : ` (the whole change: it had been ${file.status}${file.from ? ` from ${file.from}` : ''})`;
    note('undo', `${takenBackNote.trim()}\nPlace: ${place}${what}\n${patch}`);
    if (file.seen) this.markSeen((await this.read(source, history)).file);
    return step;
  }
}
