/**
 * The nodes that can be reached from `start`, each once, in the order that a depth-first search first meets them.
 * It follows a node's first neighbour as far as it leads before it tries the second. Edges have a direction and can
 * form cycles. A path can be too long for the call stack. Any string can name a node, and a dead end may have no entry.
 *
 * @param {Record<string, string[]>} graph
 * @param {string} start
 * @returns {string[]}
 */
export function dfs(graph, start) {
  throw new Error(`dfs cannot yet search ${Object.keys(graph).length} nodes from ${start}.`);
}
