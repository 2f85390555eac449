import { FIND_TESTS, GIT_READS, READ_PROGRAMS, type ReadProgram, VERSION_QUERIES } from './read-programs.ts';

/** What a known reading command would look at. */
export interface Read {
  shows: ReadProgram['shows'];
  /** As written: relative to the command's folder, moved by `chdir`. */
  paths: string[];
  chdir?: string;
  /** How it goes on into folders, if it does. */
  descent?: { hidden: boolean; follows: boolean };
}

interface Arguments {
  flags: string[];
  operands: string[];
  /** Values joined to flags that the table does not know, which may be paths. */
  joined: string[];
}

/** Undefined unless the program is known, and with these arguments only reads. `feeder` is piped into it. */
export function knownRead([name = '', ...args]: string[], feeder: string[] = []): Read | undefined {
  if (args.length === 1 && VERSION_QUERIES.has(`${name} ${args[0]}`)) return { shows: 'nothing', paths: [] };
  if (name === 'xargs') return countsListed(args, feeder) ? { shows: 'nothing', paths: [] } : undefined;
  if (name === 'sed') return tableRead(READ_PROGRAMS.get(name), withOneScript(args));
  if (name === 'git') return gitRead(args);
  if (name === 'find') return findRead(args);
  if (name === 'command') return args[0] === '-v' ? { shows: 'nothing', paths: [] } : undefined;
  return tableRead(READ_PROGRAMS.get(name), args);
}

/** What `xargs` is given is not known in advance, so it may only count, and only files that have just been listed. */
function countsListed(args: string[], feeder: string[]): boolean {
  const lists = feeder[0] === 'find' || (feeder[0] === 'git' && feeder[1] === 'ls-files');
  const invents = feeder.some((arg) => /^(-printf|-ls|--f.*)$|[\s'"]/.test(arg));
  return lists && !invents && /^(-[0r]+\0)*wc(\0-[lwcmL]+)*$/.test(args.join('\0'));
}

/** Spells `-e a -e b file` as `'a;b' file`. Any other way of giving a script is left for the table to refuse. */
function withOneScript(args: string[]): string[] {
  const isScriptFlag = (at: number): boolean => /^-[nEr]*e$/.test(args[at] ?? '');
  const scripts = args.filter((_, at) => isScriptFlag(at - 1));
  if (scripts.length === 0 || args.includes('--')) return args;
  const rest = args.filter((_, at) => !isScriptFlag(at) && !isScriptFlag(at - 1));
  const isFlag = (arg: string): boolean => /^-./s.test(arg);
  return [...rest.filter(isFlag), '--', scripts.join(';'), ...rest.filter((arg) => !isFlag(arg))];
}

function gitRead(args: string[]): Read | undefined {
  const [first = '', ...rest] = args;
  if (['--no-pager', '-P', '--no-optional-locks'].includes(first)) return gitRead(rest);
  if (first === 'reflog' && rest.some((arg) => /^(expire|delete|drop|write)$/.test(arg))) return undefined;
  if (first !== '-C') return tableRead(GIT_READS.get(first), rest);
  const read = gitRead(rest.slice(1));
  return read && read.chdir === undefined ? { ...read, chdir: rest[0] } : undefined;
}

function findRead(args: string[]): Read | undefined {
  const firstTest = args.findIndex((arg) => /^[-(!]/.test(arg));
  const end = firstTest < 0 ? args.length : firstTest;
  for (let index = end; index < args.length; index++) {
    const values = FIND_TESTS.get(args[index] ?? '');
    if (values === undefined) return undefined;
    index += values;
  }
  return { shows: 'names', paths: args.slice(0, end) };
}

function tableRead(program: ReadProgram | undefined, args: string[]): Read | undefined {
  if (!program) return undefined;
  const valued = listed(program.valued);
  const { flags, operands, joined } = splitArguments(args, valued);
  // Many programs take any unambiguous start of a long flag.
  const means = (flag: string, known: string): boolean =>
    flag === known || (/^--./.test(flag) && !valued.includes(flag) && known.startsWith(flag));
  const given = (list: true | string | undefined, among = flags): boolean =>
    list === true || listed(list).some((known) => among.some((flag) => means(flag, known)));

  // After a flag that the table does not know, what looks like a value or an operand may be a flag after all.
  const possibleFlags = args.map((arg) => /^(--[^=]+|-.)/s.exec(arg)?.[0] ?? '');
  const others = flags.filter((flag) => !valued.includes(flag));
  if (given(program.unsafe, [...flags, ...possibleFlags]) || given(program.valued, others)) return undefined;
  if (program.only && !others.every((flag) => listed(program.only).includes(flag))) return undefined;
  if (program.operands?.test(operands.join('\0')) === false) return undefined;
  if (program.operandsNeed && operands.length > 0 && !given(program.operandsNeed)) return undefined;
  if (program.shows === 'nothing') return { shows: 'nothing', paths: [] };

  const hasPattern = program.patternUnless !== undefined && !given(program.patternUnless);
  const paths = operands.slice(hasPattern ? 1 : 0);
  const hidden = program.hiddenOnlyWith === undefined || given(program.hiddenOnlyWith);
  return {
    shows: given(program.namesWith) ? 'names' : program.shows,
    paths: [...paths, ...joined],
    descent: given(program.recurses) ? { hidden, follows: given(program.follows) } : undefined,
  };
}

function listed(flags: string | undefined): string[] {
  return flags ? flags.split(' ') : [];
}

function splitArguments(args: string[], valued: string[]): Arguments {
  const result: Arguments = { flags: [], operands: [], joined: [] };
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    if (arg === '--') return { ...result, operands: [...result.operands, ...args.slice(index + 1)] };
    if (!/^-./s.test(arg)) {
      result.operands.push(arg);
    } else if (arg.startsWith('--')) {
      const [flag = '', ...value] = arg.split('=');
      result.flags.push(flag);
      if (value.length === 0 && valued.includes(flag)) index++;
      if (value.length > 0 && !valued.includes(flag)) result.joined.push(value.join('='));
    } else {
      const letters = [...arg.slice(1)].map((letter) => `-${letter}`);
      const valueAt = letters.findIndex((letter) => valued.includes(letter));
      result.flags.push(...(valueAt < 0 ? letters : letters.slice(0, valueAt + 1)));
      if (valueAt === letters.length - 1) index++;
    }
  }
  return result;
}
