import { maskSecrets } from '../../config/secret-patterns.ts';
import { MASK } from '../../config/secrets.ts';
import { isObject } from '../../protocol/json.ts';
import { respelled, type Spec } from './spec.ts';

const SECRET_NAME = /key|token|secret|passw|auth|credential|cookie|(^|_)(pat|pass|pwd)($|_)/i;

/** Shorter values, such as `1` or `debug`, would blot out ordinary words. */
const SHORTEST = { named: 4, other: 6, inResults: 8 };

type Found = (name: string, value: string) => void;

export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Works on text and not on a parsed URL, as it may hold variables or be malformed. */
function maskAddress(text: string, found?: Found): string {
  if (!text.includes('://')) return text;
  const hide = (name: string, value: string): string => {
    found?.(name, value);
    found?.(name, decoded(value));
    return MASK;
  };
  return text
    .replace(/(?<=:\/\/)[^/?#]+(?=@)/, (login) => hide('password', login.slice(login.indexOf(':') + 1)))
    .replace(/([?&])([^=&#]*)=([^&#]+)/g, (_, mark, name, value) => `${mark}${name}=${hide(name, value)}`);
}

/** Masks addresses' secrets, and what follows a flag or a name such as `--api-key`, `TOKEN=` or `Authorization:`. */
function maskArguments(args: string[], found?: Found): string[] {
  return args.map((arg, index) => {
    const flag = /^--?[\w-]+$/.test(args[index - 1] ?? '') && !arg.startsWith('-') ? args[index - 1] : undefined;
    const [, label = '', name = '', value = ''] = /^(([\w-]+)(?:=|:(?!\/\/) *))(.+)$/s.exec(arg) ?? [];
    if (flag && SECRET_NAME.test(flag)) {
      found?.(flag, arg);
      return MASK;
    }
    if (!SECRET_NAME.test(name)) return maskAddress(arg, found);
    found?.(name, value);
    return `${label}${MASK}`;
  });
}

/** An entry as it may be shown: variables stay unexpanded, and what may be a secret is masked. */
export function shownEntry(written: unknown): Record<string, unknown> {
  const shown = (key: string, value: unknown): unknown => {
    if (key === 'env' || key === 'headers')
      return isObject(value) ? Object.fromEntries(Object.keys(value).map((name) => [name, MASK])) : MASK;
    if (Array.isArray(value)) return maskArguments(value.map(String)).map(maskSecrets);
    if (isObject(value)) return shownEntry(value);
    if (typeof value !== 'string') return value;
    return SECRET_NAME.test(key) ? MASK : maskSecrets(maskArguments(value.split(' ')).join(' '));
  };
  const fields = Object.entries(respelled(written)).filter(([, value]) => value !== undefined);
  return Object.fromEntries(fields.map(([key, value]) => [key, shown(key, value)]));
}

/** The command line or the address, as it may be shown. */
export function shownTarget(written: unknown): string {
  const { command, args, url } = shownEntry(written);
  return (command ? [command, args ?? []].flat() : [url ?? '']).join(' ');
}

/** One server's secret values, to be kept out of whatever it or the SDK says. */
export class Secrets {
  /** Whether each is surely a credential, and not just a setting such as a path. */
  private readonly values = new Map<string, boolean>();

  readonly add: Found = (name, value) => {
    const sure = SECRET_NAME.test(name);
    // Logs are masked line by line, and a token is often quoted without its scheme.
    for (const piece of [value, ...value.split(/\r?\n/), value.replace(/^(bearer|basic|token) +/i, '')])
      if (piece.length >= (sure ? SHORTEST.named : SHORTEST.other))
        this.values.set(piece, sure || (this.values.get(piece) ?? false));
  };

  addFrom({ env, headers, variables, args, url = '', oauth }: Spec): void {
    for (const [name, value] of [env, headers, variables].flatMap((values) => Object.entries(values))) {
      this.add(name, value);
      maskAddress(value, this.add);
    }
    for (const value of [oauth?.clientSecret, oauth?.privateKey]) this.add('secret', value ?? '');
    maskArguments([url, ...args], this.add);
  }

  /** For errors and logs. */
  mask(text: string): string {
    return maskSecrets(this.without(text, [...this.values.keys()]));
  }

  /** For what the model works with, where masking a path or a setting would do harm. */
  maskCredentials(text: string): string {
    const sure = [...this.values].filter(([value, isSure]) => isSure && value.length >= SHORTEST.inResults);
    return this.without(
      text,
      sure.map(([value]) => value),
    );
  }

  private without(text: string, values: string[]): string {
    if (values.length === 0) return text;
    const longestFirst = [MASK, ...values.sort((a, b) => b.length - a.length)];
    return text.replace(new RegExp(longestFirst.map((value) => value.replace(/[^\w]/g, '\\$&')).join('|'), 'g'), MASK);
  }
}
