import { basename } from 'node:path';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import {
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node';
import * as z from 'zod';
import { maskKeys } from '../../../config/secrets.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { maybe } from '../../../protocol/json.ts';
import { shorten } from '../../../protocol/wording.ts';
import type { CommandOutcome, Workspace } from '../../../protocol/workspace.ts';

export interface Launch {
  argv: string[];
  workspace: Workspace;
  secrets(): readonly string[];
}

const CAPABILITIES = {
  workspace: { configuration: true, workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
  textDocument: { synchronization: { didSave: true }, publishDiagnostics: { versionSupport: true }, diagnostic: {} },
};
const NOT_FOUND = 127;

const initialized = z.object({ capabilities: z.object({ diagnosticProvider: z.unknown().optional() }) });
const configurationRequest = z.object({ items: maybe(z.array(z.unknown())) });

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

function whyEnded({ exitCode, output }: CommandOutcome, command: string): string {
  if (exitCode === NOT_FOUND && output.includes(command)) return `could not start (${command} was not found)`;
  const lines = output.trim().split('\n');
  const telling = shorten((lines.find((line) => /error|panic/i.test(line)) ?? lines.at(-1) ?? '').trim(), 200);
  return `${exitCode === undefined ? 'was killed' : `exited with status ${exitCode}`}${telling ? ` (${telling})` : ''}`;
}

/** One run of a server's program, confined as the session's commands are, and the JSON-RPC link to it. */
export class Connection {
  /** Resolves once the program has gone, with words that can follow its name. */
  readonly ended: Promise<string>;
  /** Resolves with whether diagnostics are to be asked for. Otherwise the server sends them. */
  readonly ready: Promise<{ pulls: boolean }>;
  private readonly stop = new AbortController();
  private rpc?: MessageConnection;

  constructor(launch: Launch, onDiagnostics: (params: unknown) => void) {
    const { argv, workspace, secrets } = launch;
    let onConnected = (): void => {};
    const connected = new Promise<void>((resolve) => {
      onConnected = resolve;
    });
    const pipes = {
      connect: (stdin: Writable, stdout: Readable): void => {
        this.listen(stdin, stdout, workspace, onDiagnostics);
        onConnected();
      },
      withhold: (value: string): boolean => maskKeys(value, secrets()) !== value || secrets().includes(value.trim()),
    };
    const [command = '', ...args] = argv;
    const program = command.startsWith('~/') ? `~/${quoted(command.slice(2))}` : quoted(command);
    this.ended = workspace
      .run([program, ...args.map(quoted)].join(' '), { signal: this.stop.signal, pipes })
      .then(
        (outcome) => whyEnded(outcome, command),
        (error: unknown) => `could not start (${messageOf(error)})`,
      )
      .finally(() => this.rpc?.dispose());
    this.ready = connected.then(() => this.initialize(workspace));
  }

  async request(method: string, params: object): Promise<unknown> {
    return this.rpc?.sendRequest(method, params);
  }

  /** A failure to send shows as the end of the program. */
  notify(method: string, params: object): void {
    (async () => this.rpc?.sendNotification(method, params))().catch(() => {});
  }

  async close(): Promise<void> {
    this.stop.abort();
    await this.ended;
  }

  private listen(
    stdin: Writable,
    stdout: Readable,
    workspace: Workspace,
    onDiagnostics: (params: unknown) => void,
  ): void {
    const reader = new StreamMessageReader(stdout);
    // Its timer would keep the process alive after a server that died in the middle of a message.
    reader.partialMessageTimeout = 0;
    // A write that fails makes the library reject a promise that nobody holds, which would end Cairn.
    const sink = new PassThrough();
    sink.pipe(stdin);
    this.rpc = createMessageConnection(reader, new StreamMessageWriter(sink));
    this.rpc.onNotification('textDocument/publishDiagnostics', onDiagnostics);
    this.rpc.onRequest((method, params) => {
      if (method === 'workspace/configuration')
        return configurationRequest.safeParse(params).data?.items?.map(() => ({}));
      if (method === 'workspace/workspaceFolders') return foldersOf(workspace);
      return method === 'workspace/applyEdit' ? { applied: false } : null;
    });
    this.rpc.listen();
  }

  private async initialize(workspace: Workspace): Promise<{ pulls: boolean }> {
    const answer = await this.request('initialize', {
      // In the sandbox Cairn's id names no process, and a server would take that for Cairn's exit.
      processId: null,
      clientInfo: { name: 'cairn' },
      rootUri: pathToFileURL(workspace.root).href,
      workspaceFolders: foldersOf(workspace),
      capabilities: CAPABILITIES,
    });
    this.notify('initialized', {});
    // Some servers do nothing until they have been given settings.
    this.notify('workspace/didChangeConfiguration', { settings: {} });
    return { pulls: Boolean(initialized.safeParse(answer).data?.capabilities.diagnosticProvider) };
  }
}

function foldersOf({ root }: Workspace): Array<{ uri: string; name: string }> {
  return [{ uri: pathToFileURL(root).href, name: basename(root) }];
}
