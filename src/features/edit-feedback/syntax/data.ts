import { basename } from 'node:path';
import { parseEvents, YAMLException } from 'js-yaml';
import { type ParseError, printParseErrorCode, visit } from 'jsonc-parser';
import { MAX_NESTING, parseJson } from '../../../protocol/json.ts';
import { type Problem, problemsIn } from '../problems.ts';

/** Files whose readers are known to take comments and trailing commas. */
const LENIENT =
  /\.jsonc$|\/(\.vscode|\.devcontainer|\.cairn|\.zed)\/|\/([tj]sconfig[^/]*|\.?devcontainer|\.eslintrc|\.babelrc|deno|tslint|typedoc|turbo|api-extractor|appsettings[^/]*|launchSettings)\.json$/;
/** Helm, Jinja and ERB make YAML of these later. GitHub's `${{ }}` is YAML already. */
const TEMPLATE = /(?<!\$)\{\{|\{%|<%/;

function jsonErrors(text: string, lenient: boolean): Problem[] | undefined {
  if (parseJson(text) !== undefined) return [];
  const [at, errors] = [problemsIn(text), [] as Problem[]];
  const onError = (code: ParseError['error'], _offset: number, _length: number, row: number, column: number): void => {
    const words = printParseErrorCode(code).replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
    errors.push(at(row, column, words.toLowerCase()));
  };
  try {
    visit(text, { onError }, { disallowComments: !lenient, allowTrailingComma: lenient, allowEmptyContent: true });
  } catch (error) {
    // Nested too deep for the stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  return errors.filter(({ line }, index) => line !== errors[index - 1]?.line);
}

/** Comments and trailing commas are errors, unless the file is of a kind that has them, or `sample` already does. */
export function jsonParser(file: string, sample: string): (text: string) => Problem[] | undefined {
  const usesThem = jsonErrors(sample, true)?.length === 0 && jsonErrors(sample, false)?.length !== 0;
  const lenient = LENIENT.test(file) || (usesThem && basename(file) !== 'package.json');
  return (text) => jsonErrors(text, lenient);
}

/** Only the first error is found. Tags are not resolved, so those of CloudFormation or Ansible are none. */
export function yamlErrors(text: string): Problem[] | undefined {
  try {
    parseEvents(text, { maxDepth: MAX_NESTING });
    return [];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const problem = problemsIn(text)(error.mark?.line ?? 0, error.mark?.column ?? 0, error.reason);
    const unquoted = text.replace(/"[^"\n]*"|'[^'\n]*'/g, '');
    return TEMPLATE.test(unquoted) ? undefined : [problem];
  }
}
