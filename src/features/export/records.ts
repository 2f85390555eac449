import { exportMask } from '../../config/secret-patterns.ts';
import type { Block } from '../../platform/document/document.ts';
import { type DocumentFormat, renderDocument } from '../../platform/document/render.ts';
import { plural } from '../../protocol/wording.ts';
import type { SessionInfo } from '../../store/session-info.ts';
import type { ProjectContext } from '../context.ts';
import { atifRecord } from './atif.ts';
import { defaultRecord, dpoRecord, sftRecord, trlRecord } from './chat-formats.ts';
import { opposedSessions } from './pairs.ts';
import { checkLesson, type ExportRequest, type Format, isDocument } from './request.ts';
import { walkSessions } from './session-walk.ts';
import { type Trajectory, trajectoryOf } from './trajectory.ts';
import { transcriptBlocks } from './transcript.ts';

/** A record with what the tally calls it, or why there is none. */
type Item = { record: object; kind: string } | { leftOut: string };

const RECORD_OF = { default: defaultRecord, sft: sftRecord, trl: trlRecord, atif: atifRecord };
const NO_MODEL = 'that no model answered';

const isForImitation = (format: Format): boolean => format === 'sft' || format === 'trl';
const countIn = (counts: Map<string, number>, what: string): unknown => counts.set(what, (counts.get(what) ?? 0) + 1);
const sum = (counts: Map<string, number>): number => [...counts.values()].reduce((total, count) => total + count, 0);
const listed = (counts: Map<string, number>): string =>
  [...counts].map(([what, count]) => `${count} ${what}`).join(', ');

/** One export: its lines, made a session at a time, and then its tally. */
export class Export {
  private readonly project: ProjectContext;
  private readonly request: ExportRequest;
  private readonly named?: SessionInfo;
  private readonly mask: (text: string) => string;
  private readonly written = new Map<string, number>();
  private readonly leftOut = new Map<string, number>();

  /** Throws for an unknown session or lesson, before anything is written. */
  static async open(project: ProjectContext, request: ExportRequest): Promise<Export> {
    const job = new Export(project, request);
    if (request.lesson !== undefined) await checkLesson(project, request.lesson);
    return job;
  }

  private constructor(project: ProjectContext, request: ExportRequest) {
    this.project = project;
    this.request = request;
    this.named = request.id === undefined ? undefined : project.sessions.find(request.id);
    this.mask = exportMask(project.providers.secrets());
  }

  *lines(): Generator<string> {
    const { format } = this.request;
    if (isDocument(format)) return yield* this.document(format);
    for (const item of format === 'dpo' ? this.pairs() : this.sessions(format)) {
      if ('leftOut' in item) countIn(this.leftOut, item.leftOut);
      else {
        countIn(this.written, item.kind);
        yield `${JSON.stringify(item.record)}\n`;
      }
    }
  }

  /** What `lines` has given so far, in a sentence or two. */
  tally(destination?: string): string {
    const { written, leftOut } = this;
    const { format, outcomes } = this.request;
    const count = sum(written);
    const what = plural(count, format === 'dpo' ? 'pair' : 'session');
    const kinds = count && format !== 'dpo' ? ` (${listed(written)})` : '';
    const failures = isForImitation(format) && !outcomes && !this.named && count > (written.get('green') ?? 0);
    return [
      `Exported ${what}${kinds}${destination ? ` to ${destination}` : ''}.`,
      leftOut.size > 0 && `Left out: ${listed(leftOut)}.`,
      failures && 'Filter by the outcome green to train on successes only.',
      format === 'dpo' &&
        count === 0 &&
        'A pair needs a green and a red attempt at one lesson or race, or branch of one fork.',
    ]
      .filter(Boolean)
      .join(' ');
  }

  private get onlyProject(): string | undefined {
    return this.request.all || this.named ? undefined : this.project.id;
  }

  private wants({ id, project, outcome, lessonId }: SessionInfo): boolean {
    const { outcomes, lesson } = this.request;
    const inScope = (this.named?.id ?? id) === id && (this.onlyProject ?? project) === project;
    return inScope && (outcomes?.includes(outcome) ?? true) && (lesson ?? lessonId) === lessonId;
  }

  private load(info: SessionInfo): Trajectory {
    const entries = this.project.sessions.entries(info.id).map(({ entry }) => entry);
    return trajectoryOf(info, entries, this.mask);
  }

  private *wanted(): Generator<SessionInfo> {
    for (const info of this.named ? [this.named] : walkSessions(this.project.db, this.onlyProject))
      if (this.wants(info)) yield info;
  }

  private document(format: DocumentFormat): Iterable<string> {
    const title = this.named?.title ?? 'Cairn sessions';
    return renderDocument(format, { title, blocks: this.transcripts(), mask: this.mask });
  }

  private *transcripts(): Generator<Block> {
    for (const info of this.wanted()) {
      countIn(this.written, info.outcome);
      yield* transcriptBlocks(this.load(info));
    }
  }

  private *sessions(format: keyof typeof RECORD_OF): Generator<Item> {
    for (const info of this.wanted()) yield this.session(info, format);
  }

  private session(info: SessionInfo, format: keyof typeof RECORD_OF): Item {
    const choosy = isForImitation(format) && !this.named;
    if (choosy && info.outcome === 'unlabeled' && !this.request.outcomes) return { leftOut: 'unlabeled' };
    const trajectory = this.load(info);
    const record = choosy && !trajectory.teacher ? undefined : RECORD_OF[format](trajectory);
    return record ? { record, kind: info.outcome } : { leftOut: NO_MODEL };
  }

  private *pairs(): Generator<Item> {
    const { db, sessions } = this.project;
    for (const ids of opposedSessions(db)) {
      const [green, red] = [sessions.find(ids.green), sessions.find(ids.red)];
      if (this.wants(green) || this.wants(red)) yield this.pair(this.load(green), this.load(red));
    }
  }

  private pair(green: Trajectory, red: Trajectory): Item {
    if (!this.named && !(green.teacher && red.teacher)) return { leftOut: NO_MODEL };
    const record = dpoRecord(green, red);
    return record ? { record, kind: 'pair' } : { leftOut: 'without a shared prompt and two different replies' };
  }
}
