/** One word of a query. */
export interface Term {
  /** For FTS5. Only letters and digits get into it, so no text can be taken for syntax. */
  expression: string;
  /** For the index of stems. Only a plain English word outside quotes has other forms. */
  forms?: string;
  tokens: string[];
}

const MAX_TERMS = 12;
const MAX_PLACES = 4;
const MAX_QUERY_LENGTH = 500;
/** Scripts that join their words are indexed a character at a time, and searched as phrases. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]/gu;
/** Near enough to a stemmer to find another form of a word in a text that is known to hold one. */
const ENDING = /(?<=\w{3})((?<=(\w))\2)?(ing|ed|ies|ions?|ments?|e?s|e|y)$/i;
const HUMP = /(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;

function spaced(text: string): string {
  return /[^\0-\x7f]/.test(text) ? text.normalize('NFKC').replace(UNSPACED, ' $& ') : text;
}

const tokensOf = (text: string): string[] => spaced(text).match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];

/** Text as the tokenizer should see it. `parseFrontMatter` is also filed as its three words. */
export function indexable(text: string): string {
  const humped = new Set(text.match(/[A-Za-z\d]+/g)?.filter((word) => /[a-z][A-Z]|[A-Z]{2}[a-z]{2}/.test(word)));
  return `${spaced(text)}\n${[...humped].join(' ').replace(HUMP, ' ')}`;
}

function formsOf(word: string): string | undefined {
  if (!/^[a-z]{3,}$/i.test(word)) return undefined;
  // Porter's stemmer makes "deploi" of deploy, and "deploy" of deployment.
  const [, root] = /^(.+y)(s|ed|ing|ments?)?$/i.exec(word) ?? [];
  return [word, ...(root ? [root, `${root}ment`] : [])].map((form) => `"${form}"`).join(' OR ');
}

/** A word such as `foo-bar.ts`, or several in quotes, is a phrase. The last may be unfinished, unless quoted. */
export function termsOf(query: string): Term[] {
  const words = query.slice(0, MAX_QUERY_LENGTH).match(/"[^"]+"|\S+/g) ?? [];
  const wanted = [...new Set(words)].filter((word) => tokensOf(word).length).slice(0, MAX_TERMS);
  return wanted.map((word, at) => {
    const star = at === wanted.length - 1 && !word.endsWith('"') ? ' *' : '';
    const tokens = tokensOf(word);
    const spellings = new Set([tokens, tokensOf(word.replace(HUMP, ' '))].map((parts) => parts.join(' ')));
    const forms = word.includes('"') || tokens.length > 1 ? undefined : formsOf(tokens[0] ?? '');
    return { tokens, forms, expression: [...spellings].map((phrase) => `"${phrase}"${star}`).join(' OR ') };
  });
}

/** The first few places where a pattern matches. */
function placesOf(pattern: RegExp, text: string): number[] {
  const places: number[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match && places.length < MAX_PLACES; match = pattern.exec(text))
    places.push(match.index);
  return places;
}

/** Makes a function that cuts from a text, on one line, the `length` characters that show most of the terms. */
export function excerpter(terms: Term[], length: number): (text: string) => string {
  const patterns = terms.map(({ tokens, forms }) => {
    const typed = tokens.join('[\\s!-/:-@[-`{-~]*');
    return new RegExp(forms ? typed.replace(ENDING, '') : typed, 'gi');
  });
  const lead = Math.floor(length / 5);
  return (text) => {
    const hits = patterns.map((pattern) => placesOf(pattern, text));
    // A term that the text holds seldom says most about it.
    const worth = (from: number): number =>
      hits.reduce(
        (sum, places) => sum + (places.some((at) => at >= from && at < from + length - lead) ? 1 / places.length : 0),
        0,
      );
    const best = hits.flat().reduce((a, b) => (worth(b) > worth(a) ? b : a), 0);
    const earliest = text.length <= length ? 0 : Math.max(0, best - lead);
    const start = earliest && earliest + text.slice(earliest, best).search(/\s/) + 1;
    const line = text
      .slice(start, start + length)
      .replace(/\s{2,}|[^\S ]/g, ' ')
      .trim();
    return `${start ? '…' : ''}${line}${start + length < text.length ? '…' : ''}`.toWellFormed();
  };
}
