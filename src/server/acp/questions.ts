import { randomUUID } from 'node:crypto';
import type {
  AgentContext,
  PermissionOption,
  RequestPermissionRequest,
  ToolCall,
  ToolCallContent,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { escaped } from '../../platform/document/markdown-text.ts';
import type { Answer, PermissionQuestion, Question } from '../../protocol/questions.ts';
import { textContent } from './call-view.ts';
import type { Feed } from './feed.ts';

/** The editor at the other end of the connection. */
export interface Editor {
  client: AgentContext;
  /** Whether it can show a form, and so take a typed answer. */
  forms: boolean;
}

export interface Asker extends Editor {
  sessionId: string;
  feed: Feed;
  /** Aborted when the answer is no longer wanted. */
  signal: AbortSignal;
}

type Option = PermissionOption & { answer: Answer };

const NO: Answer = { choice: 'no' };
/** A no rather than a reply, so that an MCP server's form is declined and not filled in with these words. */
const IN_CHAT: Answer = { choice: 'no', feedback: 'I will say in my next message. End your turn with the question.' };

const formReply = z.object({ action: z.literal('accept'), content: z.object({ answer: z.string().min(1) }) });

function option(optionId: string, name: string, kind: Option['kind'], answer: Answer): Option {
  return { optionId, name, kind, answer };
}

function permissionOptions({ rules }: PermissionQuestion): Option[] {
  const always = option('always', `Always allow ${rules.join(', ')}`, 'allow_always', {
    choice: 'yes',
    remember: 'project',
  });
  return [
    option('once', 'Allow once', 'allow_once', { choice: 'yes' }),
    ...(rules.length > 0 ? [always] : []),
    option('reject', 'Reject', 'reject_once', NO),
  ];
}

function optionsFor(question: Question): Option[] {
  switch (question.kind) {
    case 'permission':
      return permissionOptions(question);
    case 'confirm':
      return [option('yes', 'Yes', 'allow_once', { choice: 'yes' }), option('no', 'No', 'reject_once', NO)];
    case 'plan':
      return [
        option('manual', 'Approve, and ask before changes', 'allow_once', { choice: 'approve', mode: 'manual' }),
        option('edits', 'Approve, and change files freely', 'allow_always', { choice: 'approve', mode: 'edits' }),
        option('no', 'Keep planning', 'reject_once', NO),
      ];
    case 'question':
      return [
        ...question.options.map((text, at) => option(`option-${at}`, text, 'allow_once', { choice: 'reply', text })),
        option('chat', 'Answer in the chat', 'reject_once', IN_CHAT),
      ];
  }
}

function titleOf(question: Question): string {
  if (question.kind === 'plan') return 'Carry out this plan?';
  if (question.kind === 'question') return question.question;
  return question.kind === 'permission' ? `${question.title} ${question.subject}`.trim() : question.title;
}

function contentOf(question: Question, { view }: Feed): ToolCallContent[] {
  if (question.kind === 'plan') return [textContent(question.plan)];
  if (question.kind === 'question') return [];
  const cautions = question.kind === 'permission' ? (question.cautions ?? []) : [];
  const remarks = [question.reason ?? [], cautions].flat().map((text) => textContent(escaped(text)));
  return [...(question.preview ? view.content(question.preview, 'old') : []), ...remarks];
}

/** The running call that a question is about. A check, or a slash command, has none. */
function callOf(question: Question, feed: Feed): ToolCall | undefined {
  if (question.kind === 'permission') return feed.findCall(({ id }) => id === question.callId);
  return question.kind === 'plan' ? feed.findCall(({ name }) => name === 'propose_plan') : undefined;
}

async function askPermission(
  question: Question,
  { client, sessionId, feed, signal }: Asker,
): Promise<Answer | undefined> {
  const running = callOf(question, feed);
  const call = running ?? { toolCallId: randomUUID(), title: titleOf(question) };
  const toolCall = { ...call, content: contentOf(question, feed) };
  const offered = optionsFor(question);
  const options = offered.map(({ answer: _answer, ...shown }) => shown);
  if (!running) feed.send({ sessionUpdate: 'tool_call', ...toolCall, status: 'pending' });
  const params: RequestPermissionRequest = { sessionId, toolCall, options };
  const request = client.request('session/request_permission', params, { cancellationSignal: signal });
  const { outcome } = (await whileWanted(request, signal)) ?? {};
  const answer =
    outcome?.outcome === 'selected'
      ? (offered.find(({ optionId }) => optionId === outcome.optionId)?.answer ?? NO)
      : undefined;
  const status = answer && answer.choice !== 'no' ? 'completed' : 'failed';
  if (!running) feed.update({ toolCallId: toolCall.toolCallId, status });
  return answer;
}

async function askInForm(message: string, { client, sessionId, signal }: Asker): Promise<Answer> {
  const properties = { answer: { type: 'string', title: 'Answer' } } as const;
  const requestedSchema = { type: 'object' as const, properties, required: ['answer'] };
  const request = client.request(
    'elicitation/create',
    { mode: 'form', sessionId, message, requestedSchema },
    { cancellationSignal: signal },
  );
  const text = formReply.safeParse(await whileWanted(request, signal)).data?.content.answer;
  return text ? { choice: 'reply', text } : NO;
}

/** Undefined when the editor fails the request. An editor may also never answer one that was withdrawn. */
function whileWanted<Reply>(request: Promise<Reply>, signal: AbortSignal): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    const giveUp = (): void => resolve(undefined);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    request.then(resolve, giveUp).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Never rejects. Undefined means that the question was dismissed, rather than answered. */
export async function askEditor(question: Question, asker: Asker): Promise<Answer | undefined> {
  if (question.kind !== 'question' || question.options.length > 0) return askPermission(question, asker);
  return asker.forms ? askInForm(question.question, asker) : IN_CHAT;
}
