/** The style sheet of every page, light or dark as the reader's system is. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --ink: #1f2328; --muted: #636c76; --line: #d8dee4; --panel: #f6f8fa; --accent: #0b6bcb;
  --good: #1a7f37; --bad: #c62828; --warning: #8a5d00; --added: #dafbe1; --removed: #ffebe9;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --ink: #e3e7ec; --muted: #9aa4af; --line: #343b44; --panel: #1c2128; --accent: #6cb6ff;
    --good: #57c26b; --bad: #ff8078; --warning: #dcae3c; --added: #15331f; --removed: #421c1e;
  }
}
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.55 system-ui, sans-serif; }
main { max-width: 58rem; margin: 0 auto; padding: 1.5rem 1.25rem 4rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; line-height: 1.25; margin: 1.5rem 0 .4rem; }
h2 { font-size: 1.15rem; margin: 2rem 0 .6rem; }
h3 { font-size: .95rem; margin: 1.3rem 0 .4rem; }
.prose :is(h1, h2, h3) { font-size: 1rem; margin: 1rem 0 .3rem; }
p { margin: .6rem 0; }
a { color: var(--accent); }
.plain { white-space: pre-wrap; }
.muted { color: var(--muted); }
p.good, .good > summary { color: var(--good); }
p.bad, .bad > summary { color: var(--bad); }
p.warning, .warning > summary { color: var(--warning); }
blockquote { margin: .6rem 0; padding: .1rem .9rem; border-left: 3px solid var(--line); }
.typed { padding-block: .6rem; border-color: var(--accent); background: var(--panel); }
pre, code { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { margin: .6rem 0; padding: .6rem .8rem; max-height: 36rem; overflow: auto; white-space: pre-wrap; background: var(--panel); border-radius: 6px; }
.diff span { display: block; }
.added { background: var(--added); }
.removed { background: var(--removed); }
.wide { overflow-x: auto; }
table { border-collapse: collapse; margin: .6rem 0; overflow-wrap: normal; }
th, td { padding: .35rem .8rem; text-align: left; border-bottom: 1px solid var(--line); }
th { color: var(--muted); font-weight: 500; }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
details { margin: .35rem 0; padding: .35rem .8rem; border: 1px solid var(--line); border-radius: 6px; }
summary { cursor: pointer; }
svg { display: block; width: 100%; max-width: 48rem; font-size: 13px; fill: var(--ink); }
svg .grid { stroke: var(--line); }
svg .muted { fill: var(--muted); }
svg .range { fill: none; stroke: var(--accent); stroke-width: 2; opacity: .45; }
svg circle { fill: var(--accent); }
svg .number { fill: var(--page); font-weight: 600; font-size: 12px; }
`;
