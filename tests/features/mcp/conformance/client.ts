// Cairn's MCP client as the conformance suite wants it: given an address, it connects and calls each tool.
// It plays a user who logs in when told to, and who accepts each suggested answer.
import { Server } from '../../../../src/features/mcp/server.ts';

const MAX_LOGINS = 3;
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = '{}', CAIRN_HOME } = process.env;
const given = JSON.parse(context);
const oauth = {
  clientId: given.client_id,
  clientSecret: given.client_secret,
  privateKey: given.private_key_pem,
  algorithm: given.signing_algorithm,
  grant: scenario.includes('client-credentials') ? 'client_credentials' : undefined,
  clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
};
const folder = process.cwd();
const server = new Server(
  { name: 'suite', scope: 'user', folder, written: { url: process.argv.at(-1), oauth } },
  {
    env: process.env,
    variables: {},
    providerKeys: [],
    tokensFile: `${CAIRN_HOME}/mcp-tokens.json`,
    keyValues: new Map(),
    roots: () => [],
    onChange() {},
  },
);
const { signal } = new AbortController();
const ask = async ({ kind, options }) =>
  kind === 'confirm' ? { choice: 'yes' } : { choice: 'reply', text: options[0] };

async function callEachTool() {
  if (server.status !== 'connected') throw new Error(server.fault);
  for (const { name } of server.offer.tools)
    await server.request({ method: 'tools/call', params: { name, arguments: { a: 2, b: 3 } } }, { signal, ask });
}

await server.reconnect();
for (let logins = 0; ; logins++) {
  try {
    await callEachTool();
    break;
  } catch (error) {
    if (server.status !== 'needs login' || logins === MAX_LOGINS) throw error;
    await server.login(() => {}, signal);
  }
}
await server.stop();
process.exit(0);
