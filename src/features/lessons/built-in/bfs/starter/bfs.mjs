/**
 * The nodes that can be reached from `start`, in breadth-first order, each once.
 * Neighbours are visited in the order that they are listed. The graph is directed, and may have cycles and
 * tens of thousands of nodes. A node with no entry has no neighbours, and any string can name a node.
 *
 * @param {Record<string, string[]>} graph
 * @param {string} start
 * @returns {string[]}
 */
export function bfs(graph, start) {
  throw new Error(`bfs cannot yet search ${Object.keys(graph).length} nodes from ${start}.`);
}
