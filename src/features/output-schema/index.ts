import { CairnError } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import { lastAnswer } from '../../store/last-answer.ts';
import type { FeatureContext } from '../context.ts';
import instructions from './instructions.md';
import misfit from './misfit.md';
import type { OutputSchema } from './schema.ts';

const MAX_RETURNS = 3;

/** `--output-schema`: a turn is finished only with an answer that fits. */
export function openOutputSchema({ options: { outputSchema }, project, session }: FeatureContext): Extension {
  if (outputSchema === undefined) return {};
  let loading: Promise<OutputSchema> | undefined;
  let returns = 0;
  const schema = (): Promise<OutputSchema> => {
    loading ??= import('./schema.ts').then(({ loadSchema }) => loadSchema(outputSchema, project.cwd));
    return loading;
  };
  return {
    async sections() {
      const { text } = await schema();
      return [{ name: 'output schema', render: () => instructions.replace('$SCHEMA', () => text) }];
    },
    beforeTurn() {
      returns = 0;
    },
    async beforeFinish(turn) {
      const answer = (await schema()).read(lastAnswer(session));
      if ('value' in answer) {
        turn.emit({ type: 'output', value: answer.value });
        return 'finish';
      }
      const problem = `The answer does not fit the schema: ${answer.faults}`;
      if (++returns > MAX_RETURNS) throw new CairnError(`${problem} Loosen the schema, or try another model.`);
      turn.record({
        type: 'notice',
        level: 'warning',
        text: `${problem} Asking again (${returns} of ${MAX_RETURNS}).`,
      });
      turn.note(
        'output-schema',
        misfit.replace('$FAULTS', () => answer.faults),
      );
      return 'continue';
    },
  };
}
