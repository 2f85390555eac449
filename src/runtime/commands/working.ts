import { oneOf } from '../../features/command-input.ts';
import { CairnError } from '../../protocol/errors.ts';
import { EFFORTS, MODE_SUMMARIES, MODES, type Mode } from '../../protocol/modes.ts';
import type { CoreCommand, CoreContext, CoreResult } from './command.ts';

/** A provider that is slow to list its models must not hold up the picker. */
const LISTING_MS = 1500;

function setMode(mode: Mode, { session }: CoreContext): CoreResult {
  session.send({ type: 'set_mode', mode });
  return { notice: `Mode: ${mode}. ${MODE_SUMMARIES[mode]}.` };
}

async function modelChoices({ session, signal }: CoreContext): Promise<CoreResult> {
  const model = session.choice.modelIfAny;
  const current = model && `${model.provider}/${model.id}`;
  const limit = AbortSignal.any([signal, AbortSignal.timeout(LISTING_MS)]);
  const listed = model ? await session.project.providers.listModels(model.provider, limit).catch(() => []) : [];
  const refs = new Set(
    [current ?? [], session.project.providers.knownModels(), listed.map((id) => `${model?.provider}/${id}`)].flat(),
  );
  const aliases = Object.entries(session.project.providers.aliases());
  const items = [...refs].map((ref) => ({
    label: ref,
    hint: aliases.flatMap(([alias, target]) => (target === ref ? [alias] : [])).join(', '),
    current: ref === current,
    command: `/model ${ref}`,
  }));
  return { choices: { title: 'Model', items, other: '/model' } };
}

export const workingCommands: CoreCommand[] = [
  {
    name: 'plan',
    group: 'Working',
    args: '[task]',
    description: 'Turn plan mode on or off; with a task, plan it',
    async run(task, context) {
      if (!task) return setMode(context.session.mode === 'plan' ? 'manual' : 'plan', context);
      return {
        ...setMode('plan', context),
        input: { type: 'prompt', message: await context.session.compose(task) },
      };
    },
  },
  {
    name: 'mode',
    group: 'Working',
    args: '[mode]',
    description: 'Choose what Cairn may do without asking',
    run(word, context) {
      if (word) return setMode(oneOf('a mode', word, MODES), context);
      const items = MODES.map((mode) => ({
        label: mode,
        hint: MODE_SUMMARIES[mode],
        current: mode === context.session.mode,
        command: `/mode ${mode}`,
      }));
      return { choices: { title: 'Permission mode', items } };
    },
  },
  {
    name: 'model',
    group: 'Working',
    args: '[provider/model]',
    description: 'Switch model for this session',
    run(ref, context) {
      if (!ref) return modelChoices(context);
      const { provider, id } = context.session.choice.choose(ref);
      return { notice: `Model: ${provider}/${id}.` };
    },
  },
  {
    name: 'effort',
    group: 'Working',
    args: '[level]',
    description: 'Choose how hard the model thinks',
    run(word, { session: { choice } }) {
      const levels = ['default', ...EFFORTS] as const;
      if (!word) {
        const current = choice.effort ?? 'default';
        const items = levels.map((label) => ({ label, current: label === current, command: `/effort ${label}` }));
        return { choices: { title: 'Reasoning effort', items } };
      }
      const level = oneOf('an effort', word, levels);
      choice.chooseEffort(level === 'default' ? undefined : level);
      return { notice: `Effort: ${choice.effort ?? "the model's default"}.` };
    },
  },
  {
    name: 'agent',
    group: 'Working',
    args: '[name]',
    description: 'Switch to another profile of prompt and tools',
    idleOnly: true,
    run(name, { session }) {
      if (name) {
        const { description } = session.choice.chooseProfile(name);
        return { notice: `Profile: ${name}. ${description}`.trim() };
      }
      const items = session.project.profiles().items.map((profile) => ({
        label: profile.name,
        hint: profile.description,
        current: profile.name === session.choice.profile.name,
        command: `/agent ${profile.name}`,
      }));
      return { choices: { title: 'Profile', items } };
    },
  },
  {
    name: 'permissions',
    group: 'Working',
    args: '[allow|deny|remove <rule>]',
    description: 'Show or change the permission rules',
    run(args, { session: { project, rules, mode, workspace } }) {
      if (!args) {
        const rows = rules
          .list()
          .map(({ effect, source, file, rule }) => [effect, file ? workspace.relative(file) : source, rule]);
        const notice = `Mode: ${mode}. ${rows.length ? '' : 'No rules yet. '}Add one with /permissions allow bash(npm test *).`;
        return {
          display: rows.length ? { kind: 'table', header: ['effect', 'from', 'rule'], rows } : undefined,
          notice,
        };
      }
      const [, word = '', rule = ''] = /^(\S+)\s*(.*)$/s.exec(args) ?? [];
      const action = oneOf('an action', word, ['allow', 'deny', 'remove']);
      if (action === 'remove') {
        if (rules.forget(rule)) return { notice: `Removed ${rule}.` };
        const file = rules.list().find((listed) => listed.rule === rule)?.file;
        if (file)
          throw new CairnError(`${rule} comes from Claude Code's settings. Remove it in ${file}, and restart Cairn.`);
        throw new CairnError(
          `${rule} is not a remembered rule. A rule from the settings is removed in ${project.paths.settingsFile}.`,
        );
      }
      if (action === 'allow') rules.remember([rule], 'project');
      else rules.deny(rule);
      return { notice: `${action === 'allow' ? 'Allowed' : 'Denied'} ${rule} in this project.` };
    },
  },
  {
    name: 'todo',
    group: 'Working',
    description: 'Show the task list',
    run: (
      _,
      {
        session: {
          status: { todos },
        },
      },
    ) => (todos.length ? { display: { kind: 'todos', items: todos } } : { notice: 'No tasks.' }),
  },
  {
    name: 'tools',
    group: 'Knowledge',
    description: 'List the tools that the model has',
    async run(_, { session }) {
      const { tools } = await session.brief();
      return { display: { kind: 'table', rows: tools.map(({ name, description }) => [name, description]) } };
    },
  },
];
