// A stdio MCP server that offers what the JSON file in its first argument says, and records what it is sent.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { createInterface } from 'node:readline';

const file = process.argv[2];
const {
  tools = [],
  prompts = [],
  results = {},
  pageSize = 1000,
  instructions,
  noise,
  mute,
} = JSON.parse(fs.readFileSync(file));
const record = (entry) => fs.appendFileSync(`${file}.log`, `${JSON.stringify(entry)}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const say = (text) => ({ content: [{ type: 'text', text }] });

const child = mute && spawn('sleep', ['600'], { stdio: 'ignore' });
if (mute) process.on('SIGTERM', () => {});
record({ method: 'started', pids: child ? [process.pid, child.pid] : [process.pid], env: process.env });
if (noise) {
  console.log('a banner that is not JSON');
  process.stderr.write(`${'x'.repeat(2_000_000)}\n${'noise\n'.repeat(100_000)}the last line\n`);
}

const behaviours = {
  crash: () => process.exit(7),
  hang: () => undefined,
  touch({ path }) {
    fs.writeFileSync(path, 'from the server\n');
    return say('touched');
  },
  grow() {
    tools.push({ name: 'sprouted', inputSchema: { type: 'object' } });
    send({ method: 'notifications/tools/list_changed' });
    return say('grown');
  },
  leak() {
    const secrets = `${process.env.SERVICE_TOKEN} ${process.argv.slice(3).join(' ')}`;
    console.error(`using ${secrets}`);
    throw new Error(`rejected ${secrets}`);
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    instructions,
    capabilities: { tools: { listChanged: true }, prompts: {} },
    serverInfo: { name: 'scripted', version: '1' },
  }),
  'tools/list'({ cursor = 0 }) {
    const end = Number(cursor) + pageSize;
    return { tools: tools.slice(Number(cursor), end), nextCursor: end < tools.length ? String(end) : undefined };
  },
  'prompts/list': () => ({ prompts }),
  'prompts/get': (params) => ({ messages: [{ role: 'user', content: say(JSON.stringify(params)).content[0] }] }),
  'tools/call': ({ name, arguments: args }) =>
    behaviours[name] ? behaviours[name](args) : (results[name] ?? say(`${name} ${JSON.stringify(args)}`)),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line);
  record({ method, params });
  try {
    const result = mute ? undefined : methods[method]?.(params);
    if (result) send({ id, result });
  } catch (error) {
    send({ id, error: { code: -32603, message: error.message } });
  }
}
