import type { Cairn, CairnOptions } from './cairn.ts';

export * as z from 'zod';
export { maskSecrets } from '../../config/secret-patterns.ts';
export { MASK } from '../../config/secrets.ts';
export { decodeText } from '../../platform/fs/encoding.ts';
export type {
  Choice,
  Choices,
  CommandContext,
  CommandInfo,
  CommandResult,
  SlashCommand,
} from '../../protocol/command.ts';
export { parseCommandLine } from '../../protocol/command.ts';
export type { Display, FileDiff, Hunk, Todo } from '../../protocol/display.ts';
export type { Environment } from '../../protocol/environment.ts';
export { CairnError, messageOf, RefusedError, UnknownCommandError, UsageError } from '../../protocol/errors.ts';
export type * from '../../protocol/events.ts';
export type { CompactionRequest, Extension, PromptSection, Verdict } from '../../protocol/extension.ts';
export type { Input } from '../../protocol/inputs.ts';
export type * from '../../protocol/messages.ts';
export { attachmentNames, callsOf, isMessage, textOf, userMessage } from '../../protocol/messages.ts';
export { EFFORTS, type Effort, MODE_SUMMARIES, MODES, type Mode } from '../../protocol/modes.ts';
export { isQuickTool, QUICK_TOOLS, type SessionOptions } from '../../protocol/options.ts';
export type * from '../../protocol/questions.ts';
export type { Tool, ToolContext, ToolInfo, ToolKind, ToolResult, Touches } from '../../protocol/tool.ts';
export { defineTool } from '../../protocol/tool.ts';
export type { ActiveCall, Turn } from '../../protocol/turn.ts';
export { evidenceOf, MOST_ATTEMPTS, type RaceAttempt, type RaceEvent } from '../../protocol/verdicts/race.ts';
export { type ReceiptItem, receiptItems } from '../../protocol/verdicts/receipt.ts';
export type { Workspace } from '../../protocol/workspace.ts';
export { describeOutcome, OUTCOMES, type Outcome } from '../../store/session-info.ts';
export type { Settings } from '../settings.ts';
export type * from './cairn.ts';
export type * from './project.ts';
export type * from './provider-setup.ts';
export type * from './services.ts';
export type * from './session.ts';
export * from './standalone.ts';
export type * from './stored.ts';

/** Opens the user's settings and store. It starts no session, server or request. */
export async function createCairn(options: CairnOptions = {}): Promise<Cairn> {
  // Loaded only now, so that importing the library costs next to nothing.
  const { LiveCairn } = await import('../cairn.ts');
  return new LiveCairn(options);
}
