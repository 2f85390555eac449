const steps = Array.from({ length: 50_000 }, (_, index) => `s${index}`);
const chain = Object.fromEntries(steps.map((step, index) => [step, steps.slice(index + 1, index + 2)]));

export const name = 'dfs';
export const cases = [
  ['goes deep before wide', [{ r: ['y', 'x'], y: ['q'], x: ['p'], q: ['z'] }, 'r'], ['r', 'y', 'q', 'z', 'x', 'p']],
  ['meets a node by the deepest way first', [{ a: ['b', 'c', 'd'], b: ['d', 'e'] }, 'a'], ['a', 'b', 'd', 'e', 'c']],
  ['does not go round a cycle', [{ a: ['a', 'b'], b: ['c'], c: ['a', 'd'] }, 'a'], ['a', 'b', 'c', 'd']],
  ['follows edges in their direction only', [{ a: ['b'], b: ['c'] }, 'b'], ['b', 'c']],
  ['stops at a dead end called toString', [{ a: ['toString', 'b'] }, 'a'], ['a', 'toString', 'b']],
  ['follows a path too long for the call stack', [chain, 's0'], steps],
];
