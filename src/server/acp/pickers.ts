import type { SessionConfigOption, SessionModeState } from '@agentclientprotocol/sdk';
import { UsageError } from '../../protocol/errors.ts';
import { EFFORTS, MODE_SUMMARIES, MODES } from '../../protocol/modes.ts';
import type { Session } from '../../runtime/api/index.ts';

const titled = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export function modesOf({ mode }: Session): SessionModeState {
  const availableModes = MODES.map((id) => ({ id, name: titled(id), description: MODE_SUMMARIES[id] }));
  return { currentModeId: mode, availableModes };
}

/** An editor that shows these leaves out its mode picker, so the mode is among them. `models` are `provider/model`. */
export function pickersOf(session: Session, models: readonly string[]): SessionConfigOption[] {
  const { mode, provider, model, effort = 'default' } = session.status;
  const current = model && `${provider}/${model}`;
  const modelPicker = (currentValue: string): SessionConfigOption => ({
    ...{ type: 'select', id: 'model', name: 'Model', category: 'model', currentValue },
    options: [...new Set([...models, currentValue])].map((value) => ({ value, name: value })),
  });
  return [
    {
      ...{ type: 'select', id: 'mode', name: 'Mode', category: 'mode', currentValue: mode },
      options: MODES.map((value) => ({ value, name: titled(value), description: MODE_SUMMARIES[value] })),
    },
    ...(current ? [modelPicker(current)] : []),
    {
      ...{ type: 'select', id: 'effort', name: 'Effort', category: 'thought_level', currentValue: effort },
      options: ['default', ...EFFORTS].map((value) => ({ value, name: titled(value) })),
    },
  ];
}

function known<Value extends string>(what: string, given: unknown, values: readonly Value[]): Value {
  const value = values.find((other) => other === given);
  if (value) return value;
  throw new UsageError(`"${given}" is not ${what}. Choose from: ${values.join(', ')}.`);
}

/** Any model can be named, listed or not. The choice holds from the session's next request. */
export async function pick(session: Session, id: string, value: string | boolean): Promise<void> {
  const picker = known('a setting of a session', id, ['mode', 'model', 'effort']);
  if (picker === 'mode') session.send({ type: 'set_mode', mode: known('a mode', value, MODES) });
  else if (picker === 'effort') await session.command(`/effort ${known('an effort', value, ['default', ...EFFORTS])}`);
  else if (typeof value === 'string' && value.trim()) await session.command(`/model ${value}`);
  else throw new UsageError('The model is missing. Name one as provider/model.');
}
