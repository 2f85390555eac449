/**
 * The cheapest path from `start` to `goal` and its total weight, or null when there is none.
 * `graph[from][to]` is the weight of a directed edge: zero or more. The path includes both of its ends.
 * The graph may have cycles and thousands of nodes, and a node with no edges of its own may have no entry.
 *
 * @param {Record<string, Record<string, number>>} graph
 * @param {string} start
 * @param {string} goal
 * @returns {{ distance: number, path: string[] } | null}
 */
export function dijkstra(graph, start, goal) {
  throw new Error(`dijkstra cannot yet cross ${Object.keys(graph).length} nodes from ${start} to ${goal}.`);
}
