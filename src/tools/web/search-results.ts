import * as z from 'zod';
import { request } from '../../platform/http/request.ts';
import { withDeadline } from '../../platform/timing.ts';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError, codeOf, messageOf } from '../../protocol/errors.ts';
import { maybe, maybeText, parseJson } from '../../protocol/json.ts';
import { oneLine, shorten } from '../../protocol/wording.ts';
import { readPastCap } from './fetch.ts';
import { MAX_RESULTS, type SearchService } from './search-services.ts';

const TIMEOUT_SECONDS = 30;
const MAX_TITLE_LENGTH = 200;
const MAX_EXCERPT_LENGTH = 600;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'", '#39': "'", nbsp: ' ' };

const results = z.array(
  maybe(z.object({ url: z.string(), title: maybeText, content: maybeText, description: maybeText })),
);
const reply = z.union([
  z.object({ results, unresponsive_engines: maybe(z.array(z.array(z.unknown()))) }),
  z.object({ web: z.object({ results }) }).transform(({ web }) => web),
  // Brave leaves `web` out when it finds nothing.
  z.object({ type: z.literal('search') }).transform(() => ({ results: [] })),
]);

/** Brave's excerpts are HTML, with the words that matched in bold. */
function plain(html: string): string {
  return html.replace(/<\/?strong>/g, '').replace(/&(#?\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole);
}

function clipped(text: string, length: number): string {
  return shorten(oneLine(text), length);
}

function adviceFor(status: number, { whenRefused, baseVariable }: SearchService): string {
  if (status === 401 || status === 403) return `Ask the user to ${whenRefused}.`;
  // Brave answers a wrong key as it does a wrong query.
  if (status === 422) return `Try a shorter query, or ask the user to ${whenRefused}.`;
  if ([402, 429, 432, 433].includes(status)) return 'Its rate limit or quota is spent. Wait, or go on without it.';
  return status < 400 || status === 404 ? `Ask the user to check ${baseVariable}.` : 'Try again, or go on without it.';
}

async function ask(service: SearchService, query: string, env: Environment, interrupt: AbortSignal): Promise<unknown> {
  const { path, headers, ...rest } = service.request(query);
  const signal = withDeadline(interrupt, TIMEOUT_SECONDS * 1000);
  try {
    // No redirect is followed, so a key goes only to the host that the gate saw.
    const options = { ...rest, headers: { accept: 'application/json', ...headers }, signal, env, repeatable: true };
    const { status, body } = await request(service.base.replace(/\/+$/, '') + path, options);
    if (status === 200) return parseJson((await readPastCap(body)).toString());
    body.destroy();
    throw new CairnError(`${service.name} answered HTTP ${status}. ${adviceFor(status, service)}`);
  } catch (error) {
    interrupt.throwIfAborted();
    if (error instanceof CairnError) throw error;
    const cause = signal.aborted ? `it took over ${TIMEOUT_SECONDS} s` : messageOf(error) || codeOf(error);
    throw new CairnError(`Could not reach ${service.name}: ${cause}. Try again, or go on without it.`);
  }
}

/** The first results, each as a title, an address and an excerpt. */
export async function searchWeb(
  service: SearchService,
  query: string,
  env: Environment,
  signal: AbortSignal,
): Promise<string> {
  const { data } = reply.safeParse(await ask(service, query, env, signal));
  if (!data)
    throw new CairnError(`${service.name} did not answer with results. Ask the user to check ${service.baseVariable}.`);
  const found = data.results.flatMap((result) => result ?? []).slice(0, MAX_RESULTS);
  const failed = 'unresponsive_engines' in data ? (data.unresponsive_engines ?? []) : [];
  if (found.length === 0 && failed.length > 0) {
    const engines = clipped(failed.map((engine) => engine.join(': ')).join('; '), MAX_EXCERPT_LENGTH);
    throw new CairnError(
      `${service.name} found nothing, and some of its engines failed (${engines}). Try again later.`,
    );
  }
  const entries = found.map(({ url, title = '', content, description = '' }, index) => {
    const excerpt = clipped(content ?? plain(description), MAX_EXCERPT_LENGTH);
    return `${index + 1}. ${clipped(plain(title), MAX_TITLE_LENGTH)}\n${url}\n${excerpt}`.trimEnd();
  });
  return entries.join('\n\n') || 'No results. Try other words.';
}
