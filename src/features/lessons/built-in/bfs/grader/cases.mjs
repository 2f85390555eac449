const nodes = Array.from({ length: 30_000 }, (_, index) => `n${index}`);
const heap = Object.fromEntries(nodes.map((node, index) => [node, nodes.slice(2 * index + 1, 2 * index + 3)]));

export const name = 'bfs';
export const cases = [
  ['visits level by level', [{ r: ['y', 'x'], y: ['q'], x: ['p'], q: ['z'] }, 'r'], ['r', 'y', 'x', 'q', 'p', 'z']],
  ['visits a shared neighbour once', [{ a: ['b', 'c', 'b'], b: ['d'], c: ['d'] }, 'a'], ['a', 'b', 'c', 'd']],
  ['ends on a cycle', [{ a: ['b'], b: ['b', 'c'], c: ['a'] }, 'b'], ['b', 'c', 'a']],
  ['leaves out what it cannot reach', [{ a: ['b'], c: ['a'] }, 'a'], ['a', 'b']],
  ['starts from a node with no entry', [{}, 'a'], ['a']],
  ['takes any string as a name', [{ a: ['constructor', ''], '': ['b'] }, 'a'], ['a', 'constructor', '', 'b']],
  ['searches a large tree', [heap, 'n0'], nodes],
];
