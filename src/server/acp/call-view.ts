import path from 'node:path';
import type { ToolCall, ToolCallContent, ToolCallLocation, ToolKind } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { readPlainText } from '../../platform/fs/encoding.ts';
import type { Display, FileDiff } from '../../protocol/display.ts';
import type { ToolKind as CairnKind, Session } from '../../runtime/api/index.ts';
import { type Side, versionsOf } from './diffs.ts';
import { displayMarkdown, fileHeading } from './markdown.ts';

const KINDS: Record<CairnKind, ToolKind> = {
  read: 'read',
  search: 'search',
  edit: 'edit',
  move: 'move',
  delete: 'delete',
  execute: 'execute',
  fetch: 'fetch',
  tasks: 'think',
  delegate: 'think',
  plan: 'switch_mode',
  question: 'other',
  other: 'other',
};

const FILE_KINDS: ToolKind[] = ['read', 'edit', 'move', 'delete'];

const name = z.string().optional().catch(undefined);
const placeArguments = z
  .object({
    ...{ path: name, file_path: name, from: name, to: name },
    paths: z.array(z.string()).catch([]),
    offset: z.int().positive().optional().catch(undefined),
  })
  .catch({ paths: [] });

export function textContent(text: string): ToolCallContent {
  return { type: 'content', content: { type: 'text', text } };
}

/** A file that is large, binary or unreadable is shown by its hunks alone. */
function textIfAny(file: string): string | undefined {
  try {
    return readPlainText(file);
  } catch {
    return undefined;
  }
}

/** How a call and what it shows look in an editor. */
export class CallView {
  private readonly session: () => Session;

  constructor(session: () => Session) {
    this.session = session;
  }

  describe(tool: string, subject: string, args: unknown): Omit<ToolCall, 'toolCallId'> {
    const kind = KINDS[this.session().toolInfo(tool).kind];
    const title = tool === 'bash' && subject ? subject : `${tool} ${subject}`.trim();
    return { title, kind, rawInput: args, locations: FILE_KINDS.includes(kind) ? this.named(args) : [] };
  }

  /** `onDisk` is absent for a change of long ago, whose file says nothing about it any more. */
  content(display: Display, onDisk?: Side): ToolCallContent[] {
    if (display.kind !== 'diff') return [textContent(displayMarkdown(display))];
    return display.files.flatMap((file) => this.fileContent(file, onDisk));
  }

  /** The first changed line of each file. */
  changed(files: FileDiff[]): ToolCallLocation[] {
    return files.map(({ path: file, hunks: [hunk] }) => ({
      path: this.absolute(file),
      line: hunk && hunk.newStart + hunk.lines.findIndex((line) => !line.startsWith(' ')),
    }));
  }

  private named(args: unknown): ToolCallLocation[] {
    const { paths, offset: line, ...others } = placeArguments.parse(args);
    return [...Object.values(others), ...paths].flatMap((file) => (file ? { path: this.absolute(file), line } : []));
  }

  private absolute(file: string): string {
    try {
      return this.session().workspace.resolve(file);
    } catch {
      // The call itself reports a path that leads nowhere.
      return path.resolve(this.session().workspace.root, file);
    }
  }

  private fileContent(file: FileDiff, side?: Side): ToolCallContent[] {
    const absolute = this.absolute(file.path);
    const text = side && textIfAny(absolute);
    const versions = versionsOf(file, side && text ? { side, text: this.session().project.mask(text) } : undefined);
    const diffs = versions.map((texts): ToolCallContent => ({ type: 'diff', path: absolute, ...texts }));
    return file.note || diffs.length === 0 ? [textContent(fileHeading(file)), ...diffs] : diffs;
  }
}
