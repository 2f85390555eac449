/** What a copy that outlasts the process, such as a worktree, is made with. */
export { preambleFor } from './environment.ts';
export { removeTree } from './folders.ts';
export { Mirror } from './mirror.ts';
export { scanTree, slices } from './tree.ts';
