import { MASK, maskKeys } from './secrets.ts';

// Every pattern starts at a fixed word and either fails within a bounded distance or consumes what it scans,
// which keeps masking linear in the length of the text.

const PREFIXED = [
  /(?:sk|gsk|xai|nvapi|pplx|glpat|pypi|xox[abeprs]|xapp)[-_][\w-]{16,}/,
  /(?:gh[oprsu]|github_pat|hf|npm|whsec|[rs]k_(?:live|test)|dop_v1|shpat)_[A-Za-z0-9][\w]{15,}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /AIza[\w-]{30,}/,
  /ya29\.[\w-]{20,}/,
  /SG\.[\w-]{16,64}\.[\w-]{16,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
];
/** In JSON text a token can follow the letter of an escape, such as `\n`. */
const WORD_START = /(?:(?<![\w-])|(?<=\\[nrt]))/.source;
const KNOWN_TOKEN = new RegExp(`${WORD_START}(?:${PREFIXED.map(({ source }) => source).join('|')})`, 'g');

const PRIVATE_KEY = /(-----BEGIN[A-Z ]{1,30}PRIVATE KEY[A-Z ]{0,10}-----)(.*?)(?=(-----END)|-----BEGIN|$)/gs;

const SECRET_WORD =
  'token|secret|pass(?:word|wd|phrase)|(?:api|access|account|secret|private|auth)[_-]?key|credentials';
const SECRET_VARIABLE = `(?:${SECRET_WORD.toUpperCase()}|_KEY|_PASS|_PWD|_PAT|_AUTH|_KEY_BASE)`;
const SHELL_WORD = `"[^"\\n]{1,4096}"|'[^'\\n]{1,4096}'|[^\\s"'\`;&|]+`;
/** A word that ends its line, as in YAML, unless it is a type or a way to look the value up. */
const LAST_WORD =
  /(?!(?:str|string|true|false|null|None)\b|(?:process|os|env)\.)[^\s"'`,;()\\]{2,200}(?=[ \t]{0,8}(?:[\r\n#]|\\n|$))/
    .source;

/** Each has two groups: what announces a secret, and the secret. */
const ANNOUNCED = [
  /(:\/\/[^\s:/@]*:)([^\s/?#"'`]+)(?=@)/g,
  /(authorization["']?[ \t]{0,4}[:=][ \t]{0,4}["'`]?(?:bearer|basic|token|bot|apikey) {1,4})([\w.~+/=:-]+)/gi,
  new RegExp(`(${SECRET_VARIABLE}=)(?!=)(${SHELL_WORD})`, 'g'),
  new RegExp(
    `((?:${SECRET_WORD.toUpperCase()}|_PASS|_PWD)["']?: {1,4})("[^"\\n]{1,200}"|'[^'\\n]{1,200}'|${LAST_WORD})`,
    'g',
  ),
  /(\bcookie["']?: {0,4}["']?|(?:--cookie[= ]|\bcurl\b[^\n|;]{0,200}? -b )["'])([\w.-]{1,100}=[^\r\n"'`\\]+)/gi,
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]{16,})/g,
  new RegExp(`(\\bset(?: -[gUx]{1,3}){1,3} \\w{0,60}${SECRET_VARIABLE} )(${SHELL_WORD})`, 'g'),
  new RegExp(`(\\bexport \\w{0,60}(?:${SECRET_WORD})=)(${SHELL_WORD})`, 'g'),
  new RegExp(`([?&](?:[a-z]{1,20}[_-])?(?:${SECRET_WORD})=)([\\w.~+/=%-]+)`, 'gi'),
  new RegExp(`((?:-H|--header) ["'][\\w-]{0,40}(?:${SECRET_WORD}): ?)([^\\s"']+)`, 'gi'),
  new RegExp(
    `((?:\\b(?:docker|podman) login\\b[^\\n|;&]{0,200}? -p|\\bredis-cli\\b[^\\n|;&]{0,200}? -a) )(${SHELL_WORD})`,
    'g',
  ),
  new RegExp(`(--(?:[a-z]{1,20}-){0,3}(?:${SECRET_WORD})(?:=| {1,4}(?!-)))(${SHELL_WORD})`, 'gi'),
  /(\bcurl\b[^\n|;]{0,200}? (?:-u|--user) {0,4}["']?[^\s:"']{1,100}:)([^\s"']+)/g,
  new RegExp(`(\\b(?:mysql|mysqldump|mariadb)\\b[^\\n|;]{0,200}? -p|\\bsshpass -p ?)(${SHELL_WORD})`, 'g'),
  /(pass(?:word|wd|phrase)["']?[ \t]{0,4}[:=][ \t]{0,4})("[^\s"]{4,200}"|'[^\s']{4,200}')/gi,
];

/** The same, in forms that ordinary code has too: these values are masked only when they look random. */
const SUSPECTED = [
  new RegExp(
    `((?:${SECRET_WORD}|authorization)["']?[ \\t]{0,4}[:= ][ \\t]{0,4}["']?)([\\w.~+/=!@#%^*-]{6,}[([]?)`,
    'gi',
  ),
  /(:\/\/)(\w{20,200})(?=@)/g,
  /(\bBearer )([\w.~+/=-]{12,})/g,
];

/** A variable, a placeholder, or what is already masked. */
const NOT_A_VALUE = /^["']?(?:[$<{([]|\.\.\.|…)/;

function looksRandom(value: string): boolean {
  const code = /[([]$|^[A-Za-z_]\w*\.[A-Za-z_][\w.]*$|^[A-Z][a-z]+\d+[A-Z][a-z]+$/.test(value);
  return !code && /\d/.test(value) && /[a-z]/i.test(value);
}

function maskValue(whole: string, lead: string, value: string): string {
  if (NOT_A_VALUE.test(value)) return whole;
  const quote = /^["']/.exec(value)?.[0] ?? '';
  return `${lead}${quote}${MASK}${quote}`;
}

/** A block that was cut short has no end line, and code that names both lines has no key between them. */
function maskKeyBlock(_: string, header: string, body: string, end: string | undefined): string {
  if (!end || /[;(){}]/.test(body)) return header + body.replace(/[A-Za-z0-9+/=]{32,}/g, MASK);
  return body.includes('\n') ? `${header}\n${MASK}\n` : header + MASK;
}

/** Masks what has the shape of a secret, whoever issued it. A secret with no telling shape or name gets through. */
export function maskSecrets(text: string): string {
  let masked = text
    .replace(PRIVATE_KEY, maskKeyBlock)
    .replace(KNOWN_TOKEN, (token) => (/[\dA-Z]/.test(token) || !/[-_].*[-_]/.test(token) ? MASK : token));
  for (const pattern of ANNOUNCED) masked = masked.replace(pattern, maskValue);
  for (const pattern of SUSPECTED)
    masked = masked.replace(pattern, (whole, lead: string, value: string) =>
      looksRandom(value) ? lead + MASK : whole,
    );
  return masked;
}

/** For text that leaves the machine: masks the user's `keys`, and whatever has the shape of a secret. */
export function exportMask(keys: readonly string[]): (text: string) => string {
  return (text) => maskSecrets(maskKeys(text, keys)).toWellFormed();
}
