import type { Node } from 'web-tree-sitter';

export type Fault = [at: Node, message: string];

const NOT_CODE = new Set(['comment', 'line_continuation']);
const CLAUSES = ['elif_clause', 'else_clause', 'except_clause', 'finally_clause'];

/** What the grammar takes without complaint. Wrong indentation is how an edit most often breaks Python. */
export function pythonFaults(root: Node, text: string): Fault[] {
  const lines = text.split('\n');
  /** Undefined for what does not start its line. */
  const indentOf = ({ startPosition: { row, column } }: Node): string | undefined => {
    const lead = lines[row]?.slice(0, column) ?? '';
    return lead.trim() || /^[^#]*\\$/.test(lines[row - 1] ?? '') ? undefined : lead.replace(/.*\f/, '');
  };
  const faults: Fault[] = [];
  for (const block of [root, ...root.descendantsOfType('block')]) {
    const statements = block.namedChildren.filter(({ type }) => !NOT_CODE.has(type));
    const [first] = statements;
    if (!first && block.parent) faults.push([block.parent, 'expected an indented block after this']);
    const expected = block === root ? '' : first && indentOf(first);
    if (expected === undefined) continue;
    const stray = statements.find((statement) => (indentOf(statement) ?? expected) !== expected);
    if (stray) faults.push([stray, 'the indentation does not match the lines around it']);
  }
  for (const clause of root.descendantsOfType(CLAUSES))
    if (clause.parent && indentOf(clause) !== indentOf(clause.parent))
      faults.push([clause, 'the indentation does not match the statement that this belongs to']);
  for (const attempt of root.descendantsOfType('try_statement'))
    if (!attempt.children.some(({ type }) => /^(except|finally)/.test(type)))
      faults.push([attempt, 'expected "except" or "finally" after this block']);
  return faults.sort(([a], [b]) => a.startIndex - b.startIndex);
}
