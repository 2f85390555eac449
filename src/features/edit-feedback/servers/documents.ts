import { extname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import * as z from 'zod';
import { sleep } from '../../../platform/timing.ts';
import { maybe, maybeNumber } from '../../../protocol/json.ts';
import { type Problem, problemsIn } from '../problems.ts';
import type { Connection } from './connection.ts';

/** Some servers send what they find in parts, syntax first. An answer is taken as whole after this much quiet. */
const QUIET_MS = { changed: 200, opened: 400 };
const POLL_MS = 20;
const ERROR = 1;
/** A server's ways to say that a request should be sent again. */
const RETRY_CODES = [-32801, -32802];

/** Where the protocol's name for a language is not the file's extension. */
const LANGUAGES: Record<string, string> = {
  c: 'h',
  cpp: 'cc cxx hh hpp hxx',
  csharp: 'cs',
  elixir: 'ex exs',
  haskell: 'hs',
  javascript: 'js mjs cjs',
  javascriptreact: 'jsx',
  kotlin: 'kt kts',
  markdown: 'md',
  ocaml: 'ml mli',
  python: 'py pyi',
  ruby: 'rb',
  rust: 'rs',
  shellscript: 'sh bash',
  terraform: 'tf',
  typescript: 'ts mts cts',
  typescriptreact: 'tsx',
  yaml: 'yml',
};

const diagnostics = z.array(
  maybe(
    z.object({
      range: z.object({ start: z.object({ line: z.number(), character: z.number() }) }),
      severity: maybeNumber,
      message: z.string(),
    }),
  ),
);
const published = z.object({ uri: z.string(), version: maybeNumber, diagnostics });
const pulled = z.object({ items: diagnostics });
const failure = z.object({ code: z.number() });

interface OpenDocument {
  text: string;
  version: number;
  /** The latest that the server has said. They are of an earlier text unless `answered`. */
  errors?: Problem[];
  answered: boolean;
  /** An answer about this text has been waited for. */
  awaited?: boolean;
  /** When a pushed answer counts as whole. */
  settledAt: number;
}

function errorsIn(text: string, found: z.infer<typeof diagnostics>): Problem[] {
  const at = problemsIn(text);
  return found.flatMap((each) =>
    each && (each.severity ?? ERROR) === ERROR
      ? [at(each.range.start.line, each.range.start.character, each.message)]
      : [],
  );
}

function languageOf(file: string): string {
  const extension = extname(file).slice(1);
  return Object.keys(LANGUAGES).find((name) => LANGUAGES[name]?.split(' ').includes(extension)) ?? extension;
}

/** The files that one run of a server has open, and its errors in each. */
export class Documents {
  /** By resolved path, the most recently changed last. */
  private readonly open = new Map<string, OpenDocument>();
  private readonly link: () => Connection;
  /** One count for all, so that an answer about a file that was closed cannot pass for one about it reopened. */
  private version = 0;

  constructor(link: () => Connection) {
    this.link = link;
  }

  files(): string[] {
    return [...this.open.keys()];
  }

  /** Whether the server has a text of this file that nobody has waited for an answer about. */
  isNews(file: string): boolean {
    return !this.open.get(file)?.awaited;
  }

  /** Leaves out a file that the server has said nothing about. */
  errors(): Map<string, Problem[]> {
    return new Map([...this.open].flatMap(([file, { errors }]) => (errors ? [[file, errors]] : [])));
  }

  /** Gives the server this text for a file, whatever is on disk. Null closes it. */
  show(file: string, text: string | null): void {
    const [known, uri, link] = [this.open.get(file), pathToFileURL(file).href, this.link()];
    if ((known?.text ?? null) === text) return;
    this.open.delete(file);
    if (text === null) {
      link.notify('textDocument/didClose', { textDocument: { uri } });
      return;
    }
    const version = ++this.version;
    this.open.set(file, { errors: known?.errors, text, version, answered: false, settledAt: 0 });
    if (known) link.notify('textDocument/didChange', { textDocument: { uri, version }, contentChanges: [{ text }] });
    else link.notify('textDocument/didOpen', { textDocument: { uri, version, text, languageId: languageOf(file) } });
  }

  receive(params: unknown): void {
    const { data } = published.safeParse(params);
    const document =
      data && /^file:\/\/\/(?!.*%2f)/i.test(data.uri) ? this.open.get(fileURLToPath(data.uri)) : undefined;
    if (!data || !document || (data.version ?? document.version) !== document.version) return;
    document.settledAt = performance.now() + (document.errors ? QUIET_MS.changed : QUIET_MS.opened);
    document.errors = errorsIn(document.text, data.diagnostics);
    document.answered = true;
  }

  /** Asks for the errors of every open file, since a change to one can break another. */
  async pull(signal: AbortSignal): Promise<void> {
    const ask = async (file: string, document: OpenDocument): Promise<void> => {
      try {
        const textDocument = { uri: pathToFileURL(file).href };
        const answer = pulled.safeParse(await this.link().request('textDocument/diagnostic', { textDocument }));
        if (!answer.success) throw new Error('its answer holds no diagnostics');
        document.errors = errorsIn(document.text, answer.data.items);
      } catch (error) {
        if (!RETRY_CODES.includes(failure.safeParse(error).data?.code ?? 0)) throw error;
        await sleep(10 * POLL_MS, signal);
        await ask(file, document);
      }
    };
    await Promise.all([...this.open].reverse().map(([file, document]) => ask(file, document)));
  }

  /** Waits for the server to send the errors of these files' present texts. False if `giveUp` came first. */
  async pushed(files: string[], giveUp: () => boolean, signal: AbortSignal): Promise<boolean> {
    for (const [file, document] of this.open) document.awaited ||= files.includes(file);
    const isAnswered = (file: string): boolean => this.open.get(file)?.answered ?? true;
    const isQuiet = (): boolean => [...this.open.values()].every(({ settledAt }) => settledAt <= performance.now());
    while (!(files.every(isAnswered) && isQuiet())) {
      if (giveUp()) return files.every(isAnswered);
      await sleep(POLL_MS, signal);
    }
    return true;
  }
}
