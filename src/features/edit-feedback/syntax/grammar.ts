import { createRequire } from 'node:module';
import type { Node, Parser } from 'web-tree-sitter';
import { shorten } from '../../../protocol/wording.ts';
import { type Problem, problemsIn } from '../problems.ts';
import { withoutGaps } from './gaps.ts';
import { type Fault, pythonFaults } from './python.ts';

/** Parsing blocks the thread, and recovery from errors can be slow. */
const MAX_PARSE_MS = 500;
const MAX_FAULTS = 1000;
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
  ['${', '}'],
]);

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadRuntime(): Promise<typeof import('web-tree-sitter')> {
  const treeSitter = await import('web-tree-sitter');
  await treeSitter.Parser.init();
  return treeSitter;
}

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}

/** An error node can span the whole file. What it holds that fitted no rule says where the trouble starts. */
function describeError(error: Node, text: string): Fault {
  const open: Node[] = [];
  for (const child of error.children) {
    if (CLOSERS.has(child.type)) open.push(child);
    else if (child.type === CLOSERS.get(open.at(-1)?.type ?? '')) open.pop();
  }
  const unclosed = open.at(-1);
  if (unclosed) return [unclosed, `"${unclosed.type}" is never closed, or what follows it does not parse`];
  const spansLines = error.endPosition.row > error.startPosition.row;
  const culprit = (spansLines && error.children.find((child) => child.childCount === 0 && !child.isExtra)) || error;
  const [start = ''] = /^\w+|^\S/u.exec(text.slice(culprit.startIndex, culprit.endIndex).trimStart()) ?? [];
  return [culprit, `cannot parse from ${JSON.stringify(shorten(start, 40))}`];
}

/** Innermost errors only, in the order of the text. It keeps its own stack, since a tree can be very deep. */
function faultsUnder(root: Node, text: string): Fault[] {
  const faults: Fault[] = [];
  const waiting = [root];
  for (let node = waiting.pop(); node && faults.length < MAX_FAULTS; node = waiting.pop()) {
    const faulty = node.children.filter((child) => child.hasError);
    if (node.isMissing) faults.push([node, `missing ${node.isNamed ? node.type : JSON.stringify(node.type)}`]);
    else if (faulty.length === 0) faults.push(describeError(node, text));
    for (const child of faulty.reverse()) waiting.push(child);
  }
  return faults;
}

/** Its answer is undefined for a text that takes too long. */
export async function grammarParser(grammar: string): Promise<(text: string) => Problem[] | undefined> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  return (text) => {
    const deadline = performance.now() + MAX_PARSE_MS;
    parser.reset();
    // Several grammars need the last line to end.
    const tree = parser.parse(withoutGaps(grammar, text.endsWith('\n') ? text : `${text}\n`), null, {
      progressCallback: () => performance.now() > deadline,
    });
    if (!tree) return undefined;
    try {
      const { rootNode } = tree;
      const faults = rootNode.hasError
        ? faultsUnder(rootNode, text)
        : grammar === 'python'
          ? pythonFaults(rootNode, text)
          : [];
      const at = problemsIn(text);
      return faults.map(([{ startPosition }, message]) => at(startPosition.row, startPosition.column, message));
    } finally {
      tree.delete();
    }
  };
}
