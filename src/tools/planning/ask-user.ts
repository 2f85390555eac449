import * as z from 'zod';
import { defineTool } from '../../protocol/tool.ts';

const labelled = z.object({ label: z.string() });
const option = z.preprocess((value) => labelled.safeParse(value).data?.label ?? value, z.string());
const oneQuestion = z.tuple([z.object({ question: z.string(), options: z.array(z.unknown()).optional() })]);

export const askUserTool = defineTool({
  name: 'ask_user',
  kind: 'question',
  label: 'ask',
  audience: 'main',
  description: 'Ask the user one question that you cannot settle by looking. They pick an option or type an answer.',
  input: z.object({ question: z.string().min(1), options: z.array(option).optional() }),
  /** Other agents take a list of questions. */
  repair(raw) {
    const [only] = oneQuestion.safeParse(raw.questions).data ?? [];
    return only ?? raw;
  },
  subject: ({ question }) => question,
  touches: () => ({}),
  async run({ question, options = [] }, context) {
    const answer = await context.ask({ kind: 'question', question, options });
    if (answer.choice === 'no' && answer.unattended) {
      return { text: 'Nobody is here to answer. Choose what is most reasonable, and say what you assumed.' };
    }
    const declined = answer.choice === 'no' ? answer.feedback : undefined;
    const reply = answer.choice === 'reply' ? answer.text : declined;
    if (!reply) return { text: 'The user chose not to answer. Use your own judgement.' };
    return { text: `The user answered: ${reply}`, display: { kind: 'markdown', text: reply } };
  },
});
