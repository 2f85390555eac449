import { CairnError } from '../../protocol/errors.ts';
import { plural, shorten } from '../../protocol/wording.ts';

const PROSE = /\.(md|mdx|markdown|txt|rst|adoc)$/i;
const COMMENT_START = /^(\{?\/\*+|\/\/+|#+|--|;+|%+|<!--|\*)\s*/;
const COMMENT_END = /\s*(\*\/\}?|-->)$/;
const ELLIPSIS = /^[[(<]?\s*(\.{3}|…)|(\.{3}|…)\s*[\])>]?$/;
/** A longer comment explains something. */
const MAX_WORDS = 12;
const MANY_LINES = 3;

const THING =
  '(code|file|contents?|implementations?|logic|body|lines|text|document|sections?|functions?|methods?|class(es)?|components?|module|imports|exports|tests?|cases|config(uration)?|settings|fields|properties|props|routes|handlers|styles|rules|definitions|entries|dependencies|script)';
const SOME = '(rest|remainder|remaining|existing|previous|original|other|unchanged|everything else)';
const KEPT = '(unchanged|untouched|omitted|elided|(the )?same( as (before|above))?|as (before|is)|for brevity)';
const LEAD = '^((keep|all|the) )*';
const VERB = '( (is|are|remains?|stays?|left|kept))*';
const REST = `${LEAD}${SOME}( [\\w\`]+){0,4}?`;

/** Says by itself that something is left out. */
const SAYS_OMITTED = new RegExp(
  `${REST}${VERB} ${KEPT}( for brevity| here| below)?$|${LEAD}(rest|remainder) of( \\w+){0,3} ${THING}( (goes )?here)?$|^(\\w+ ){0,4}(omitted|truncated|elided) for brevity$|^keep existing ${THING}`,
);
/** Says so beside an ellipsis, and may be an honest heading without one. */
const HINTS_OMITTED = new RegExp(
  `${REST} ${THING}( (goes )?here| above| below)?$|^(\\w+ ){0,2}${KEPT}$|^(rest|no changes?( here)?)$`,
);

/** A line that is `sure` to stand for missing text, or that may. */
function placeholderKind(line: string): 'sure' | 'maybe' | undefined {
  const inner = line.replace(COMMENT_START, '').replace(COMMENT_END, '');
  const dotted = ELLIPSIS.test(inner);
  const isComment = inner !== line;
  // `...rest` and `...existing.code` are spread syntax, and a bare `...` is Python.
  if (!isComment && (!(dotted || /^[[(].*[\])]$/.test(line)) || !/\w \w/.test(line))) return undefined;
  const words = inner.toLowerCase().match(/[\p{L}\d_`]+/gu) ?? [];
  if (words.length > MAX_WORDS) return undefined;
  const phrase = words.join(' ');
  if (SAYS_OMITTED.test(phrase)) return 'sure';
  if (HINTS_OMITTED.test(phrase)) return dotted ? 'sure' : 'maybe';
  return dotted && words.length === 0 ? 'maybe' : undefined;
}

/** The lines of `text` beyond those that `other` has too, in any place and at any indent. */
function linesBeyond(text: string, other: string): string[] {
  const spare = new Map<string, number>();
  for (const line of other.split('\n')) spare.set(line.trim(), (spare.get(line.trim()) ?? 0) + 1);
  return text.split('\n').flatMap((written) => {
    const line = written.trim();
    const left = spare.get(line) ?? 0;
    spare.set(line, left - 1);
    return line && left <= 0 ? [line] : [];
  });
}

/**
 * Throws if a change removes text and adds a line such as `// ... rest unchanged ...`. Where nothing goes, nothing is
 * lost. Documents show such lines in examples, so there, as for a doubtful line, much more must go than comes.
 */
export function refusePlaceholder(name: string, before: string, after: string): void {
  const added = linesBeyond(after, before);
  const suspects = added.filter(placeholderKind);
  if (suspects.length === 0) return;
  const prose = PROSE.test(name);
  const lost = linesBeyond(before, after).filter((line) => prose || !COMMENT_START.test(line)).length;
  const shrinks = lost >= MANY_LINES && lost > 2 * (added.length - suspects.length);
  const sure = suspects.find((line) => placeholderKind(line) === 'sure');
  const found = shrinks ? (sure ?? suspects[0]) : lost > 0 && !prose ? sure : undefined;
  if (!found) return;
  throw new CairnError(
    `${name} was not changed: ${JSON.stringify(shorten(found, 100))} looks like a placeholder, and ${plural(lost, 'line')} would be lost. The text is written exactly as sent, so send all of it, or change just the lines that differ. If the line is really meant, add it in an edit that removes nothing.`,
  );
}
