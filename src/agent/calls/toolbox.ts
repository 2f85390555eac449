import { CairnError } from '../../protocol/errors.ts';
import type { ToolCall } from '../../protocol/messages.ts';
import type { Tool } from '../../protocol/tool.ts';
import type { Brief } from '../parts.ts';
import { meantCall } from './aliases.ts';
import { decodeArguments, parseArguments } from './arguments.ts';

/** The tools of one turn, found by whatever the model calls them. */
export class Toolbox {
  private readonly tools: ReadonlyMap<string, Tool>;
  private readonly offered: string[];

  constructor({ tools, alsoAccepted = [] }: Pick<Brief, 'tools' | 'alsoAccepted'>) {
    this.tools = new Map([...alsoAccepted, ...tools].map((tool) => [tool.name, tool]));
    this.offered = tools.map(({ name }) => name);
  }

  readonly has = (name: string): boolean => this.tools.has(name);

  readonly understands = (name: string): boolean => this.has(meantCall(name, {}, this.has).name);

  /** The name of the tool that a call is meant for, or the call's own when there is none. */
  nameFor(call: ToolCall): string {
    const { name } = meantCall(call.name, decodeArguments(call.arguments) ?? {}, this.has);
    return this.has(name) ? name : call.name;
  }

  /** A call's tool and valid arguments. Throws an error that tells the model what to send. */
  resolve(call: ToolCall): { tool: Tool; args: unknown } {
    const written = decodeArguments(call.arguments);
    const { name, args = written } = meantCall(call.name, written ?? {}, this.has);
    const tool = this.tools.get(name);
    if (!tool)
      throw new CairnError(`There is no tool named "${call.name}". The tools are: ${this.offered.join(', ')}.`);
    return { tool, args: parseArguments(tool, args) };
  }
}
