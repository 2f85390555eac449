import type { CommandContext, CommandResult } from '../protocol/command.ts';
import { type UserMessage, userMessage } from '../protocol/messages.ts';

/** Only what the user typed can attach a file: a repository's template must not be able to name one. */
export async function promptResult(
  context: CommandContext,
  text: string,
  typed: string,
  guide?: string,
): Promise<CommandResult> {
  const [, ...attached] = (await context.compose(typed)).content;
  const guides: UserMessage['content'] = guide ? [{ type: 'text', text: guide }] : [];
  return { input: { type: 'prompt', message: userMessage(text, [...guides, ...attached]) } };
}
