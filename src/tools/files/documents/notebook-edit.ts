import { randomBytes } from 'node:crypto';
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { applySplices, toLf } from '../../../platform/fs/encoding.ts';
import { CairnError } from '../../../protocol/errors.ts';
import { countMiss, type Edit, type Miss, type Replaced, replaceText } from '../edit-replace.ts';
import { type Notebook, parseNotebook } from './notebook.ts';

const NEW_CELL = /(?:^|\n)\[new cell: (code|markdown|raw)\](?=\n|$)/;

/** Jupyter's own layout, so that only the lines that changed show in a diff. */
function formatted(value: unknown, json: string, at: Node, unit: string): string {
  const indent = /^[ \t]*/.exec(json.slice(json.lastIndexOf('\n', at.offset) + 1, at.offset))?.[0];
  return JSON.stringify(value, null, unit).replaceAll('\n', `\n${indent}`);
}

function linesOf(source: string): string[] {
  return source.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function newCell(cell_type: string, source: string, { nbformat_minor = 0 }: Notebook): object {
  const isCode = cell_type === 'code';
  return {
    cell_type,
    ...(isCode && { execution_count: null }),
    ...(nbformat_minor >= 5 && { id: randomBytes(4).toString('hex') }),
    metadata: {},
    ...(isCode && { outputs: [] }),
    source: linesOf(source),
  };
}

/** Writes each changed source into the JSON. A cell that was emptied goes, and `[new cell: …]` starts another. */
function withSources(original: string, notebook: Notebook, sources: string[]): string {
  const json = toLf(original);
  const root = parseTree(json);
  const list = root && findNodeAtLocation(root, ['cells']);
  const nodes = list?.children ?? [];
  const [first, last] = [nodes[0], nodes.at(-1)];
  if (!list || !first || !last) return original;
  const unit = /^\{\n([ \t]+)/.exec(json)?.[1] ?? '';
  const cells = nodes.flatMap((node, index) => {
    const [start, end] = [node.offset, node.offset + node.length];
    const old = findNodeAtLocation(node, ['source']);
    if (!old || sources[index] === notebook.cells[index]?.source) return [json.slice(start, end)];
    const [own = '', ...added] = sources[index]?.split(NEW_CELL) ?? [];
    const source = formatted(old.type === 'string' ? own : linesOf(own), json, old, unit);
    const kept = own.trim() ? [json.slice(start, old.offset) + source + json.slice(old.offset + old.length, end)] : [];
    for (let at = 0; at < added.length; at += 2)
      kept.push(formatted(newCell(added[at] ?? '', added[at + 1]?.slice(1) ?? '', notebook), json, node, unit));
    return kept;
  });
  const text = cells.join(`,${json.slice(list.offset + 1, first.offset)}`);
  return applySplices(original, [{ start: first.offset, end: last.offset + last.length, text }]);
}

/** Each cell's source after the edit. An exact match in any cell counts before a loose one. */
function replaceInCells({ cells }: Notebook, edit: Edit): { sources: string[]; loose: boolean } | Miss {
  const exact = cells.some(({ source }) => toLf(source).includes(toLf(edit.old_string)));
  const sources: string[] = [];
  let count = 0;
  for (const { source } of cells) {
    const outcome = replaceText(source, { ...edit, replace_all: Boolean(edit.replace_all) });
    if ('miss' in outcome && (outcome.miss === 'empty' || outcome.miss === 'same')) return outcome;
    const counts = !exact || toLf(source).includes(toLf(edit.old_string));
    if (counts && 'count' in outcome) count += outcome.count;
    sources.push(counts && 'text' in outcome ? outcome.text : source);
  }
  return countMiss(count, edit, []) ?? { sources, loose: !exact };
}

/** Applies an edit to the cells as `read` shows them or, failing that, to the JSON, which must stay a notebook. */
export function replaceInNotebook(json: string, notebook: Notebook, edit: Edit): Omit<Replaced, 'count'> | Miss {
  const inCells = replaceInCells(notebook, edit);
  if ('sources' in inCells) return { text: withSources(json, notebook, inCells.sources), loose: inCells.loose };
  const inJson = inCells.miss === 'absent' ? replaceText(json, edit) : inCells;
  if ('miss' in inJson || parseNotebook(inJson.text)) return inJson;
  throw new CairnError(
    "The notebook was not changed: old_string is in no cell's source, and as an edit of the JSON it would break the notebook. Copy text from one cell, without its heading or output.",
  );
}
