import * as z from 'zod';
import type { Display } from '../../../protocol/display.ts';
import { CairnError } from '../../../protocol/errors.ts';
import { defineTool, EXCERPT_BYTES, type Tool, type ToolResult } from '../../../protocol/tool.ts';
import type { Server } from '../server.ts';
import { type Content, describeLink, itemsOf, readContent } from './content.ts';
import { named } from './names.ts';

const MAX_SUBJECT_LENGTH = 100;

export type Arguments = Record<string, unknown>;
export const anyArguments = z.record(z.string(), z.unknown());

/** Throws if a deny rule names the tool. */
export type DenialCheck = (name: string) => Promise<void>;

export function summarise(args: Arguments): string {
  const words = Object.entries(args).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const line = words.join(', ');
  return line.length > MAX_SUBJECT_LENGTH ? `${line.slice(0, MAX_SUBJECT_LENGTH).toWellFormed()}…` : line;
}

function previewOf(name: string, args: Arguments): Display {
  return { kind: 'output', text: `${name} ${JSON.stringify(args, null, 2)}` };
}

function resultOf({ secrets }: Server, { text, images }: Content, ok: boolean = true): ToolResult {
  const masked = ok ? secrets.maskCredentials(text) : secrets.mask(text);
  const filler = images.length ? 'The result is an image.' : 'The result is empty.';
  return { ok, text: masked || filler, ...(images.length ? { images } : {}) };
}

export function serverTools(server: Server, prefix: string, checkDenial: DenialCheck): Tool<Arguments>[] {
  return named(prefix, server.offer.tools).map(([name, remote]) =>
    defineTool({
      name,
      description: server.secrets.maskCredentials(remote.description),
      inlineBytes: EXCERPT_BYTES,
      input: anyArguments,
      parameters: remote.parameters,
      subject: summarise,
      touches: () => ({ external: { readOnly: remote.readOnly } }),
      preview: async (args) => previewOf(`${server.name}: ${remote.name}`, args),
      async run(args, context) {
        // A rule may spell the name as the server does, which the gate never sees.
        await checkDenial(`mcp__${server.name}__${remote.name}`);
        const own = Object.entries(args).map(([key, value]) => [remote.originalNames.get(key) ?? key, value]);
        const params = { name: remote.name, arguments: Object.fromEntries(own) };
        const { content, structuredContent, isError } = await server.request({ method: 'tools/call', params }, context);
        return resultOf(server, await readContent(itemsOf(content), structuredContent), isError !== true);
      },
    }),
  );
}

/** `servers` are those that have resources, by their tools' prefix. */
export function resourceTool(servers: Map<string, Server>, checkDenial: DenialCheck): Tool {
  const names = [...servers.values()].map(({ name }) => name).join(', ');
  return defineTool({
    name: 'mcp_resource',
    description: `Read an MCP server's resource, or list them when uri is left out. Servers: ${names}.`,
    inlineBytes: EXCERPT_BYTES,
    input: z.object({ server: z.string(), uri: z.string().optional() }),
    subject: ({ server, uri = '' }) => `${server} ${uri}`.trim(),
    touches: () => ({ external: { readOnly: true } }),
    preview: async (args) => previewOf('mcp_resource', args),
    async run({ server: name, uri }, context) {
      const [prefix, server] = [...servers].find(([, candidate]) => candidate.name === name) ?? [];
      if (!prefix || !server) throw new CairnError(`No MCP server named "${name}" has resources. These do: ${names}.`);
      await checkDenial(prefix);
      if (!uri) {
        const text = (await server.resources(context)).map(describeLink).join('\n');
        return resultOf(server, { text, images: [] });
      }
      const { contents } = await server.request({ method: 'resources/read', params: { uri } }, context);
      return resultOf(server, await readContent(itemsOf(contents).map((resource) => ({ type: 'resource', resource }))));
    },
  });
}
