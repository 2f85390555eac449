import { PassThrough, Readable, Writable } from 'node:stream';
import { client, ndJsonStream } from '@agentclientprotocol/sdk';
import { onTestFinished } from 'vitest';
import { serveEditor } from '../../src/index.ts';
import { project } from '../support/project.ts';

/** The SDK's own client on a pair of streams. Set `pick` to an option's kind or name, or to a function of the request. */
export async function connect(p, toAgent, fromAgent, clientCapabilities = {}) {
  const editor = { p, updates: [], asked: [], pick: 'reject_once' };
  const { agent } = client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void editor.updates.push(params.update))
    .onRequest('elicitation/create', ({ params }) => ({
      action: 'accept',
      content: { answer: `typed for ${params.message}` },
    }))
    .onRequest('session/request_permission', ({ params }) => {
      editor.asked.push(params);
      if (typeof editor.pick === 'function') return editor.pick(params);
      const { optionId } = params.options.find(({ kind, name }) => [kind, name].includes(editor.pick));
      return { outcome: { outcome: 'selected', optionId } };
    })
    .connect(ndJsonStream(Writable.toWeb(toAgent), Readable.toWeb(fromAgent)));
  const { authMethods } = await agent.request('initialize', { protocolVersion: 1, clientCapabilities });
  const of = (kind) => editor.updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  return Object.assign(editor, {
    agent,
    authMethods,
    of,
    text: (kind = 'agent_message_chunk') => of(kind).reduce((text, { content }) => text + (content.text ?? ''), ''),
    /** Each call as the editor would now show it. */
    calls: () =>
      of('tool_call').map((call) =>
        Object.assign({}, ...editor.updates.filter(({ toolCallId }) => toolCallId === call.toolCallId)),
      ),
    async open(more = {}) {
      const opened = await agent.request('session/new', { cwd: p.dir, mcpServers: [], ...more });
      editor.sessionId = opened.sessionId;
      return opened;
    },
    load(sessionId, cwd = p.dir) {
      editor.sessionId = sessionId;
      return agent.request('session/load', { sessionId, cwd, mcpServers: [] });
    },
    async prompt(given, script = []) {
      p.model.script = script;
      const prompt = typeof given === 'string' ? [{ type: 'text', text: given }] : given;
      return (await agent.request('session/prompt', { sessionId: editor.sessionId, prompt })).stopReason;
    },
  });
}

/** An editor with one new session, served in this process. */
export async function openEditor({ p, defaults, capabilities, ...setUp } = {}) {
  p ??= await project(setUp);
  const [input, output] = [new PassThrough(), new PassThrough()];
  const served = serveEditor(
    { input, output, stop: new AbortController().signal },
    { cwd: p.root, env: p.env, defaults },
  );
  const quit = () => {
    input.end();
    return served;
  };
  onTestFinished(quit);
  const editor = await connect(p, input, output, capabilities);
  return Object.assign(editor, { quit, opened: await editor.open() });
}
