const rungs = Array.from({ length: 3000 }, (_, index) => `r${index}`);
const ladder = Object.fromEntries(rungs.map((rung, index) => [rung, { [`r${index + 2}`]: 5, [`r${index + 1}`]: 2 }]));
const detour = { s: { t: 10, a: 1, b: 4 }, a: { b: 1, t: 8 }, b: { t: 3 } };

export const name = 'dijkstra';
export const cases = [
  ['prefers weight to the number of edges', [detour, 's', 't'], { distance: 5, path: ['s', 'a', 'b', 't'] }],
  ['does not follow an edge backwards', [detour, 't', 's'], null],
  ['finds no path to an unknown node', [detour, 's', 'x'], null],
  ['needs no edge to stay put', [detour, 'a', 'a'], { distance: 0, path: ['a'] }],
  [
    'crosses a cycle of free edges',
    [{ a: { b: 0 }, b: { a: 0, c: 0 } }, 'a', 'c'],
    { distance: 0, path: ['a', 'b', 'c'] },
  ],
  ['crosses a large graph', [ladder, 'r0', 'r2999'], { distance: 5998, path: rungs }],
];
