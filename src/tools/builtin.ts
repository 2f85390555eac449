import type { Tool } from '../protocol/tool.ts';
import { deleteTool } from './files/delete.ts';
import { editTool } from './files/edit.ts';
import { listTool } from './files/list.ts';
import { moveTool } from './files/move.ts';
import { readTool } from './files/read.ts';
import { searchTool } from './files/search.ts';
import { writeTool } from './files/write.ts';
import { applyPatchTool } from './patch/apply-patch.ts';
import { askUserTool } from './planning/ask-user.ts';
import { proposePlanTool } from './planning/propose-plan.ts';
import { todoTool } from './planning/todo.ts';
import { bashTool } from './shell/bash.ts';
import { gitTool } from './shell/git.ts';
import { timeTool } from './shell/time.ts';
import { fetchTool } from './web/fetch.ts';

/** The tools that need nothing but their context, in the order that they are offered. */
export const BUILTIN_TOOLS: readonly Tool[] = [
  readTool,
  listTool,
  searchTool,
  editTool,
  writeTool,
  applyPatchTool,
  moveTool,
  deleteTool,
  bashTool,
  gitTool,
  timeTool,
  fetchTool,
  todoTool,
  proposePlanTool,
  askUserTool,
];
