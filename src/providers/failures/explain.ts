import { UNTRUSTED_CERTIFICATE } from '../../platform/http/request.ts';
import { ModelError } from '../../protocol/model.ts';
import { someOf } from '../../protocol/wording.ts';
import { type Endpoint, lacksKey, publicUrl, secretsOf } from '../endpoint.ts';
import { classify, DAILY_LIMIT, isRateLimit, passesRateLimit } from './classify.ts';
import type { Fault } from './fault.ts';

const MAX_QUOTE = 600;

/** A provider's words on one line, without keys or control characters. */
export function quote(text: string, endpoint: Endpoint): string {
  // A placeholder key such as "x" would mask half the message.
  const secrets = secretsOf(endpoint).filter((secret) => secret.length >= 4);
  const masked = secrets.reduce((result, secret) => result.replaceAll(secret, '***'), text);
  const line = masked.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > MAX_QUOTE ? `${line.slice(0, MAX_QUOTE).toWellFormed()}…` : line;
}

/** What happened, with no remedy and no full stop. */
export function describe(fault: Fault, endpoint: Endpoint): string {
  const { name } = endpoint;
  const { kind, status } = fault.facts;
  const said = quote(fault.message, endpoint).replace(/\.$/, '');
  switch (kind) {
    case 'answer':
      return `${name} ${status ? `answered ${status}` : 'reported an error'}${said && `: ${said}`}`;
    case 'ended':
      return `${name} ended the reply with "${said}"`;
    case 'unreachable':
      return `Cannot reach ${name} at ${publicUrl(endpoint)}: ${said}`;
    case 'dropped':
      return `The connection to ${name} dropped before the reply was complete`;
    case 'stalled':
      return `${name} sent nothing for ${said}`;
    case 'foreign':
      return `${name} at ${publicUrl(endpoint)} answered with ${said}`;
  }
}

function keyRemedy({ name, keySource, keyEnv }: Endpoint): string {
  if (keySource === 'command') return `Check the key that providers.${name}.apiKeyCommand prints.`;
  if (keySource === 'environment') return `Check the key in ${keyEnv}, and that it may use this model.`;
  const otherwise = keyEnv ? `set ${keyEnv}` : `name its variable in providers.${name}.apiKeyEnv`;
  return `Run \`cairn auth\` or /auth to ${keySource === 'saved' ? 'replace the saved' : 'save a'} key, or ${otherwise}.`;
}

function quotaRemedy(fault: Fault, name: string): string {
  if (isRateLimit(fault) && passesRateLimit(fault))
    return 'Waiting cannot help, as this one request is over the limit. Try /compact or /agent lean, or switch with /model.';
  const wait = isRateLimit(fault) && DAILY_LIMIT.test(fault.text) ? 'Wait for the daily limit to renew, add' : 'Add';
  return `${wait} credit or raise the limit of your ${name} account, or switch with /model.`;
}

function modelRemedy({ name }: Endpoint, id: string, alternatives: string[]): string {
  const first = name === 'ollama' ? `Fetch the model with \`ollama pull ${id}\`.` : '';
  if (alternatives.length === 0)
    return first || `Check the id "${id}" against \`cairn models\`, and check providers.${name}.baseUrl.`;
  const offer = `In place of "${id}", ${name} offers ${someOf(alternatives)}. Choose with /model or --model.`;
  return `${first} ${offer}`.trim();
}

function remedy(fault: Fault, endpoint: Endpoint, id: string | undefined, alternatives: string[]): string {
  const { name } = endpoint;
  const { kind, retryAfterMs, raw } = fault.facts;
  const address = `providers.${name}.baseUrl`;
  if (kind === 'stalled') return `Try another model, or raise providers.${name}.stallMs if this one is only slow.`;
  if (kind === 'foreign') return `Check ${address} and providers.${name}.wire.`;
  if (raw === 'ERR_INVALID_CHAR') return 'Check the key and headers for a line break or an unusual character.';
  if (kind === 'unreachable' && UNTRUSTED_CERTIFICATE.test(raw ?? '')) return '';
  if (kind === 'unreachable' && name === 'ollama') return 'Start it with `ollama serve`, or check OLLAMA_HOST.';
  if (kind === 'unreachable') return `Check that it is running, your network and proxy, and ${address}.`;
  switch (classify(fault)) {
    case 'auth':
      return keyRemedy(endpoint);
    case 'quota':
      return quotaRemedy(fault, name);
    case 'overflow':
      return "The conversation does not fit the model's context window. Try /compact, start afresh with /new, or switch with /model.";
    case 'not_found':
      return id
        ? modelRemedy(
            endpoint,
            id,
            alternatives.map((other) => quote(other, endpoint)),
          )
        : `Check ${address}.`;
    case 'unavailable':
      return `Try again ${retryAfterMs ? `in ${Math.ceil(retryAfterMs / 1000)} s` : 'later'}, or switch with /model.`;
    case 'no_tools':
    case 'rejected':
      return 'Try again or switch with /model; `cairn doctor` checks the set-up.';
  }
}

/** It carries no `cause`, as that could show a key that the server echoed. */
export function explain(fault: Fault, endpoint: Endpoint, id?: string, alternatives: string[] = []): ModelError {
  return new ModelError(classify(fault), describe(fault, endpoint), remedy(fault, endpoint, id, alternatives));
}

export function requireKey(endpoint: Endpoint): void {
  if (lacksKey(endpoint)) throw new ModelError('auth', `There is no key for ${endpoint.name}`, keyRemedy(endpoint));
}
