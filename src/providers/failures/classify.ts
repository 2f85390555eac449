import type { ModelFailure } from '../../protocol/model.ts';
import type { Fault } from './fault.ts';

const BAD_KEY = /invalid[_ ](x-)?api[_ -]key|API key not valid|incorrect API key|authentication_error/i;
const SPENT =
  /insufficient[_ ](quota|credits?|balance|funds)|credit balance|exceeded your current quota|(usage|spend(ing)?) limit/i;
// Gemini words a limit per minute like a spent quota, but says when to come back.
const COME_BACK = /retry in|retryDelay/i;
export const DAILY_LIMIT = /per[ _-]?day|\b[RT]PD\b|daily|limit: 0\b/i;
const REQUEST_LIMIT = /limit:? ([\d,]+?),? .*?requested:? ~?([\d,]+)/i;
const TOO_LONG =
  /context[_ ](length|window|size|limit)|(prompt|input)( is)? too long|(prompt|input) exceeds|maximum (prompt|allowed input) length|(input|prompt) token count.*exceeds|too many (input )?tokens|reduce the length of the messages|model token limit|range of input length/i;
const GONE =
  /model_(not_found|decommissioned)|model not exist|invalid[ _]model|unknown model|not a valid model|DeploymentNotFound|model.*(decommissioned|end of life|been (retired|deprecated))/i;
/** The model wrote a call that its server could not parse. Another try usually works. */
const BAD_CALL =
  /tool_use_failed|output_parse_failed|failed to (parse (input|tool call)|call a function)|error parsing tool call/i;
/** llama.cpp answers these with a 500, though no retry can help. */
const TEMPLATE_COMPLAINT = /jinja|roles must alternate|schema conversion failed|input is not supported/i;
export const WANTS_RESPONSES = /v1\/responses|use (the )?responses api/i;
const NO_TOOLS =
  /(not|n't) support (tool|function)|(tools?|(tool|function)[ _-](use|call(ing|s)?))\W* (is|are) (not |un)(supported|enabled|available)|tools param requires|that support tool use|enable-auto-tool-choice|(unsupported|unknown|unrecognized)[\w ]*\W+tools\b(?![.[])/i;
const MALFORMED = /invalid_(request|prompt)|content_(filter|policy)/i;
const LASTING_NETWORK_FAULT = /CERT|SSL|TLS|EPROTO|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_INVALID/;

const STATED_WINDOW = [
  /> ([\d,]+) maximum/,
  /context limit: \d+ \+ \d+ > (\d+)/,
  /"n_ctx":\s*(\d+)/,
  /([\d,]+) maximum context length/,
  /model token limit: (\d+)/i,
  /input length should be \[1, (\d+)/i,
  /(?:context (?:length|window|size)|prompt length|allowed input length|tokens allowed)(?: is| of)?(?: only)?:? \(?(\d[\d,]*)/i,
];

/** The context window that an overflow error states, if it does. */
export function statedWindow(fault: Fault): number | undefined {
  const stated = STATED_WINDOW.map((pattern) => Number(pattern.exec(fault.text)?.[1]?.replaceAll(',', '')));
  return stated.find((tokens) => tokens >= 256);
}

/** A request that is larger than a whole minute's allowance is refused however long it waits. */
export function passesRateLimit({ text }: Fault): boolean {
  const [, limit, requested] = REQUEST_LIMIT.exec(text)?.map((number) => Number(number.replaceAll(',', ''))) ?? [];
  return Number(requested) > Number(limit);
}

export function isRateLimit({ facts, text }: Fault): boolean {
  return facts.status === 429 || /rate_limit/.test(text);
}

export function isBadCall({ facts, text }: Fault): boolean {
  return facts.kind === 'answer' && BAD_CALL.test(text);
}

export function classify(fault: Fault): ModelFailure {
  const { kind, status, raw } = fault.facts;
  if (kind === 'foreign') return 'rejected';
  if (kind === 'unreachable' && (!raw || LASTING_NETWORK_FAULT.test(raw))) return 'rejected';
  if (kind === 'ended' && TOO_LONG.test(fault.text)) return 'overflow';
  if (kind !== 'answer' || isBadCall(fault)) return 'unavailable';
  if (NO_TOOLS.test(fault.text) && !WANTS_RESPONSES.test(fault.text)) return 'no_tools';
  if (status === 402 || (SPENT.test(fault.text) && !COME_BACK.test(fault.text))) return 'quota';
  if (status === 401 || status === 403 || BAD_KEY.test(fault.text)) return 'auth';
  if (isRateLimit(fault)) return DAILY_LIMIT.test(fault.text) || passesRateLimit(fault) ? 'quota' : 'unavailable';
  if (status === 413 || TOO_LONG.test(fault.text)) return 'overflow';
  if (status === 404 || status === 410 || GONE.test(fault.text)) return 'not_found';
  if (TEMPLATE_COMPLAINT.test(fault.text)) return 'rejected';
  if (!status) return MALFORMED.test(fault.text) ? 'rejected' : 'unavailable';
  return status >= 500 || status === 408 || status === 409 ? 'unavailable' : 'rejected';
}
