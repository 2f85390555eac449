import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { codeOf, messageOf } from '../../protocol/errors.ts';
import { isObject, maybe, maybeNumber, maybeText, parseJson } from '../../protocol/json.ts';

interface FaultFacts {
  /**
   * The provider said no; it gave a failure as its reason for ending the reply; it could not be reached; it stopped
   * midway; it went silent; or it is not this API.
   */
  kind: 'answer' | 'ended' | 'unreachable' | 'dropped' | 'stalled' | 'foreign';
  status?: number;
  /** The whole error body, or a system error's code. Only for matching, as it may hold anything. */
  raw?: string;
  retryAfterMs?: number;
}

/** Why one attempt failed, in the provider's or the system's own words. `explain` makes it fit to show. */
export class Fault extends Error {
  readonly facts: FaultFacts;

  constructor(message: string, facts: FaultFacts) {
    super(message);
    this.facts = facts;
  }

  /** All that was said, for matching. */
  get text(): string {
    return `${this.message}\n${this.facts.raw ?? ''}`;
  }
}

const errorFields = z.object({
  message: maybeText,
  detail: maybeText,
  code: maybeNumber,
  status_code: maybeNumber,
  // OpenRouter puts the upstream provider's own error here.
  metadata: maybe(z.object({ raw: z.string() })),
});

/** Providers nest their error under `error`, in an array, or not at all. */
function innermost(body: unknown): unknown {
  if (Array.isArray(body)) return innermost(body[0]);
  return isObject(body) && body.error && !(body.message && typeof body.error === 'string')
    ? innermost(body.error)
    : body;
}

function wording(body: unknown): string {
  const error = innermost(body);
  if (typeof error === 'string') return /^\s*</.test(error) ? (/<title>([^<]*)/i.exec(error)?.[1] ?? '') : error;
  const { message, detail, metadata } = errorFields.safeParse(error).data ?? {};
  const upstream = metadata ? `: ${wording(parseJson(metadata.raw) ?? metadata.raw)}` : '';
  return (message ?? detail ?? JSON.stringify(error) ?? '') + upstream;
}

function retryAfter(headers: IncomingHttpHeaders, body: string): number | undefined {
  const header = headers['retry-after'] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? '';
  const candidates = [
    Number(headers['retry-after-ms']),
    header ? Number(header) * 1000 : Number.NaN,
    Date.parse(header) - Date.now(),
  ];
  const ms = candidates.find(Number.isFinite);
  return ms === undefined ? undefined : Math.max(0, Math.ceil(ms));
}

export function httpFault(status: number, headers: IncomingHttpHeaders, raw: string): Fault {
  if (status >= 300 && status < 400)
    return new Fault(`a redirect to ${headers.location?.split('?')[0] ?? 'another address'}`, { kind: 'foreign' });
  const retryAfterMs = retryAfter(headers, raw);
  return new Fault(wording(parseJson(raw) ?? raw), { kind: 'answer', status, raw, retryAfterMs });
}

/** An error that came inside a reply that had begun well. */
export function streamFault(body: unknown): Fault {
  const { code, status_code } = errorFields.safeParse(innermost(body)).data ?? {};
  const raw = JSON.stringify(body);
  const stated = [status_code, code].find((number) => number && number >= 400 && number < 600);
  return new Fault(wording(body), { kind: 'answer', status: stated, raw });
}

export function connectionFault(error: unknown, kind: 'unreachable' | 'dropped'): Fault {
  if (error instanceof Fault) return error;
  const code = codeOf(error);
  const lost = kind === 'dropped' || code === 'ECONNRESET' || code === 'EPIPE';
  return new Fault(messageOf(error) || (code ?? ''), { kind: lost ? 'dropped' : kind, raw: code });
}
