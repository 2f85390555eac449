/** All that is done to a worktree once it has its place. None of it loads until a session has one. */
export { removedLine, worktreesApi } from './api.ts';
export { forgetReversed } from './applied.ts';
export { applyWorktree } from './apply.ts';
export { changesOf, diffOf, presentVersion, startingVersion } from './changes.ts';
export { fill } from './fill.ts';
export { checkRemovable, removeWorktree, shelveWorktree, tidyWorktrees, unappliedIn } from './remove.ts';
export { hashOf } from './version.ts';
