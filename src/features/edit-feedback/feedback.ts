import { messageOf } from '../../protocol/errors.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { Turn } from '../../protocol/turn.ts';
import { plural, someOf } from '../../protocol/wording.ts';
import type { FeatureContext } from '../context.ts';
import { type Change, changesSince, contentOf } from './changes.ts';
import { listProblems, type Problem } from './problems.ts';
import type { ServerPool } from './servers/pool.ts';
import type { Findings, LanguageServer } from './servers/server.ts';
import type { EditFeedbackSettings } from './settings.ts';
import { newSyntaxErrors } from './syntax/syntax.ts';

/** With the time to finish up, no call is held for more than 3 s. */
const WAIT_MS = 2800;
/** A call that changes more is a restore or a generator, not an edit. */
const MAX_FILES = 50;

/** One checker's part of a result: `text` for the model, `brief` beside the user's diff. */
interface Report {
  text: string;
  brief: string;
}

function count(findings: Findings): number {
  return [...findings.values()].flat().length;
}

/** What one agent is told about its changes. It never says that there are no errors: a checker can miss some. */
export class Feedback {
  private readonly context: FeatureContext<EditFeedbackSettings>;
  private readonly servers: () => Promise<ServerPool> | undefined;
  /** New errors that the model has not heard of yet, because their server was slow. */
  private readonly untold = new Map<LanguageServer, Findings>();
  /** The files in which this turn has made a syntax error, each with its text from before that. */
  private readonly broken = new Map<string, string | null>();

  constructor(context: FeatureContext<EditFeedbackSettings>, servers: () => Promise<ServerPool> | undefined) {
    this.context = context;
    this.servers = servers;
  }

  async around(writes: string[], run: () => Promise<ToolResult>, turn: Turn): Promise<ToolResult> {
    const { workspace } = this.context;
    const files = writes.length > MAX_FILES ? [] : writes.filter((path) => this.mayQuote(path)).map(workspace.resolve);
    const held = new Map(files.map((file) => [file, contentOf(file)]));
    const result = await run();
    const changes = turn.signal.aborted ? [] : changesSince(held);
    if (changes.length === 0) return result;

    const deadline = performance.now() + WAIT_MS;
    const servers = (await this.servers())?.serversFor(changes.map(({ file }) => file)) ?? [];
    const asked = servers.map((server) => this.askServer(server, changes, deadline, turn.signal));
    const reports = (await Promise.all([this.checkSyntax(changes), ...asked])).flatMap((report) => report ?? []);
    if (reports.length === 0) return result;
    const text = [result.text, ...reports.map((report) => report.text)].join('\n\n');
    const [diff, ...others] = result.display?.kind === 'diff' ? result.display.files : [];
    if (!diff) return { ...result, text };
    const note = [diff.note, ...reports.map(({ brief }) => brief)].filter(Boolean).join('; ');
    return { ...result, text, display: { kind: 'diff', files: [{ ...diff, note }, ...others] } };
  }

  /** Passes on what slow servers have found since. False if there is nothing. */
  tellLate(turn: Turn): boolean {
    const reports = [...this.untold.keys()].flatMap((server) =>
      server.busy && !server.silent ? [] : (this.take(server) ?? []),
    );
    for (const { text } of reports) turn.note('language-server', text);
    return reports.length > 0;
  }

  /** As `tellLate`, when there will be no later chance. */
  async tellLast(turn: Turn): Promise<boolean> {
    await Promise.all([...this.untold.keys()].map((server) => server.catchUp(WAIT_MS, turn.signal)));
    return this.tellLate(turn);
  }

  /** A model may hear of a syntax error and stop all the same. The user then hears of it too. */
  async warnOfBroken(turn: Turn): Promise<void> {
    const places: string[] = [];
    for (const change of changesSince(this.broken)) {
      const [first] = await newSyntaxErrors(change).catch(() => []);
      if (first) places.push(`${this.context.workspace.relative(change.file)}:${first.line}`);
    }
    this.broken.clear();
    if (places.length > 0)
      turn.record({
        type: 'notice',
        level: 'warning',
        text: `The turn seems to have left a syntax error: ${someOf(places)}.`,
      });
  }

  private mayQuote(path: string): boolean {
    return this.context.workspace.contains(path) && this.context.gate.canRead(path);
  }

  private list(findings: Findings): string {
    return listProblems([...findings].map(([file, problems]) => [this.context.workspace.relative(file), problems]));
  }

  private async checkSyntax(changes: Change[]): Promise<Report | undefined> {
    if (this.context.project.settings.syntaxCheck === false) return undefined;
    const findings = new Map<string, Problem[]>();
    try {
      for (const change of changes) findings.set(change.file, await newSyntaxErrors(change));
    } catch (error) {
      // The file is written, so the call must not fail.
      return { text: `The syntax was not checked: ${messageOf(error)}`, brief: 'syntax not checked' };
    }
    for (const { file, before } of changes)
      if (findings.get(file)?.length && !this.broken.has(file)) this.broken.set(file, before);
    if (count(findings) === 0) return undefined;
    const advice = 'The change was saved. Fix it, unless this is valid syntax that the parser does not know.';
    return { text: `New syntax error:\n${this.list(findings)}\n${advice}`, brief: 'syntax error' };
  }

  private async askServer(
    server: LanguageServer,
    changes: Change[],
    deadline: number,
    signal: AbortSignal,
  ): Promise<Report | undefined> {
    const findings = this.untold.get(server) ?? new Map();
    this.untold.set(server, findings);
    const answered = await server.check(changes, findings, deadline - performance.now(), signal);
    if (answered || server.silent) return this.take(server);
    const why = server.fault ?? 'has not answered yet';
    return {
      text: `The language server "${server.name}" ${why}, so it has not checked this change.`,
      brief: `not checked by ${server.name}`,
    };
  }

  private take(server: LanguageServer): Report | undefined {
    const findings: Findings = new Map([...(this.untold.get(server) ?? [])].filter(([file]) => this.mayQuote(file)));
    this.untold.get(server)?.clear();
    if (count(findings) === 0) return undefined;
    const brief = plural(count(findings), 'new error');
    return { text: `The language server "${server.name}" found ${brief}:\n${this.list(findings)}`, brief };
  }
}
