import * as z from 'zod';
import { isObject } from '../../protocol/json.ts';
import type { ToolSchema } from '../../protocol/messages.ts';
import type { Tool } from '../../protocol/tool.ts';

const schemas = new WeakMap<Tool, ToolSchema>();

function parametersOf(input: z.ZodType): Record<string, unknown> {
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(input, {
    io: 'input',
    unrepresentable: 'any',
    // Every byte is sent with every request, and these bounds tell a model nothing.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return parameters;
}

/** A tool as it is offered to the model. */
export function schemaOf(tool: Tool): ToolSchema {
  const { name, description } = tool;
  const schema = schemas.get(tool) ?? { name, description, parameters: tool.parameters ?? parametersOf(tool.input) };
  schemas.set(tool, schema);
  return schema;
}

export function propertiesOf(schema: unknown): Record<string, unknown> {
  return isObject(schema) && isObject(schema.properties) ? schema.properties : {};
}

/** A schema in brief, such as `{path: string, limit?: integer}`. */
export function signatureOf(schema: unknown): string {
  if (!isObject(schema)) return 'any';
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.type === 'array') return `[${signatureOf(schema.items)}]`;
  if (schema.type !== 'object') return typeof schema.type === 'string' ? schema.type : 'any';
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = Object.entries(propertiesOf(schema)).map(
    ([key, field]) => `${key}${required.includes(key) ? '' : '?'}: ${signatureOf(field)}`,
  );
  return `{${fields.join(', ')}}`;
}
