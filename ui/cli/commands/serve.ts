import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { type AgentEvent, type Cairn, type Mode, startServer, UsageError } from '../../../src/index.ts';
import { type Flags, wholeNumber } from '../flags.ts';
import { closingLines } from '../headless/progress.ts';
import { cairnOptions, withCairn } from '../open.ts';
import { print, warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

interface ServeFlags extends Flags {
  host: string;
  port: number;
  maxSessions: number;
}

function portNumber(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError('It must be a whole number from 0 to 65535.');
}

/** Node takes an empty host, as an unset variable gives, to mean every address. */
function hostName(value: string): string {
  if (value.trim()) return value.trim();
  throw new InvalidArgumentError('It must be an address or a name of this machine.');
}

/** Takes the token out of the environment, which the agent's commands inherit. */
function takeToken(): string | undefined {
  const token = process.env.CAIRN_SERVER_TOKEN?.trim() || undefined;
  delete process.env.CAIRN_SERVER_TOKEN;
  if (!token || /^[ -~]+$/.test(token)) return token;
  throw new UsageError('CAIRN_SERVER_TOKEN has characters that a header cannot carry. Use printable ASCII.');
}

/** The operator sees what a client has no field for: warnings, and the calls that were refused. */
function report(event: AgentEvent): void {
  if (event.type === 'notice' && (event.level ?? 'info') !== 'info') warn(event.text);
  if (event.type === 'done' && !event.parentCallId && event.reason !== 'interrupted')
    for (const line of closingLines(event)) warn(line);
}

/** Finds a missing model or sandbox now, rather than at each request. */
async function checkedMode(cairn: Cairn): Promise<Mode> {
  const session = cairn.start();
  await session.checkReady();
  await session.close();
  return session.mode;
}

async function serve(cairn: Cairn, flags: ServeFlags, given: string | undefined): Promise<void> {
  const stop = stopOnSignal();
  const mode = await checkedMode(cairn);
  const { host, port, maxSessions } = flags;
  const { defaults = {} } = cairnOptions(flags);
  const token = given ?? `cairn-${randomBytes(24).toString('base64url')}`;
  const server = await startServer(cairn, { host, port, maxSessions, token, defaults, onEvent: report });
  print(
    [
      `Listening on ${server.url}`,
      `Token: ${given ? 'the one in CAIRN_SERVER_TOKEN' : token}`,
      `Folder: ${cairn.project.cwd}`,
      `Mode: ${mode}; whatever would ask is refused`,
    ].join('\n'),
  );
  if (!server.loopback)
    warn(`Warning: other machines can reach ${host}, and the token and prompts travel unencrypted. Put TLS in front.`);
  if (!stop.aborted) await once(stop, 'abort');
  await server.close();
}

export function define(command: Command): void {
  command
    .option('--host <address>', 'the address to listen on', hostName, '127.0.0.1')
    .option('--port <port>', 'the port; 0 picks a free one', portNumber, 3000)
    .option('--max-sessions <n>', 'refuse requests while this many are running', wholeNumber, 128)
    .action(() => {
      const flags = command.optsWithGlobals<ServeFlags>();
      const token = takeToken();
      return withCairn(flags, (cairn) => serve(cairn, flags, token));
    });
}
