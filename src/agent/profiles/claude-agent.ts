import { listOf } from '../../config/catalogue/front-matter.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { JsonObject } from '../../protocol/json.ts';

/** Fields that restrict one of Claude Code's sub-agents, besides those that Cairn's profiles share. */
export const CLAUDE_LIMITS = ['permissionMode', 'hooks'];

export interface ModelNames {
  aliases(): Record<string, string>;
  knownModels(): string[];
}

function toolsOf(written: unknown): unknown {
  const names = listOf(written);
  const limited = names?.find((name) => name.includes('('));
  if (limited) throw new CairnError(`Cairn cannot limit a profile to ${limited}. Name whole tools, and add deny rules`);
  return names?.map((name) => (/^mcp__((?!__).)+[^*]$/.test(name) ? `${name}__*` : name)) ?? written;
}

/** The front matter of a sub-agent of Claude Code's, as that of a profile. It throws rather than drop a limit. */
export function fromClaudeAgent(fields: JsonObject, models: ModelNames): JsonObject {
  if (fields.hooks) throw new CairnError('Cairn runs no hooks for one profile alone. Move them to the hooks setting');
  const denied = toolsOf(fields.disallowedTools);
  const deniesChanges = Array.isArray(denied) && denied.some((name) => /^(Multi)?Edit$|^Write$/.test(name));
  const others = Array.isArray(denied) && deniesChanges ? [...denied, 'move', 'delete', 'apply_patch'] : denied;
  const model = String(fields.model);
  return {
    ...fields,
    tools: toolsOf(fields.tools),
    disallowedTools: others,
    mode: fields.permissionMode === 'plan' ? 'plan' : fields.mode,
    // It names one of Anthropic's, which this user may not have.
    model:
      fields.model && models.knownModels().includes(models.aliases()[model] ?? `anthropic/${model}`)
        ? model
        : undefined,
  };
}
