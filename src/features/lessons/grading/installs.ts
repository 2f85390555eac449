import type { Copy } from '../../copies/index.ts';
import type { LessonParts } from '../binding.ts';
import { type FileSet, filterFiles, momentOf, readWork, writeFileSet } from '../file-set.ts';
import type { Lesson } from '../lesson.ts';
import { runSetup } from '../prepare.ts';
import { newScratchFolder, removeScratchFolder } from '../scratch.ts';
import { type InstallPlan, planInstall } from './install-key.ts';

const MAX_IDLE_INSTALLS = 3;
/** Yarn's stand-ins for node_modules. */
const PLUG_AND_PLAY = /^\.(pnp\.|yarn(\/|$))/;

/** A folder in which a lesson's `setup` has run, and nothing since. */
interface Install {
  folder: string;
  /** What a copy gives up for the files that it is to grade. */
  replaced: FileSet;
  idle: Copy[];
}

interface Slot {
  install: Promise<Install>;
  users: number;
}

/** Runs each different `setup` once, and lends copies of the result. A copy is reused too, as only its changes are written. */
export class Installs {
  private readonly parts: LessonParts;
  /** The least recently used comes first. */
  private readonly slots = new Map<string, Slot>();

  constructor(parts: LessonParts) {
    this.parts = parts;
  }

  /** Throws a `SetupError` unless `setup` works on these files. */
  async check(lesson: Lesson, sources: FileSet, signal: AbortSignal): Promise<void> {
    await this.withInstall(lesson, sources, signal, async () => {});
  }

  /** Gives `use` a copy with the files `wanted`, and the dependencies that `setup` installs for the files `sources`. */
  withCopy<Result>(
    lesson: Lesson,
    { sources, wanted }: { sources: FileSet; wanted: FileSet },
    signal: AbortSignal,
    use: (copy: Copy, rebuild: string) => Promise<Result>,
  ): Promise<Result> {
    return this.withInstall(lesson, sources, signal, async ({ folder, replaced, idle }, { rebuild }) => {
      const copy = idle.pop() ?? (await this.parts.copies.create(folder));
      try {
        await copy.moveTo(momentOf(folder, replaced, wanted), signal);
        return await use(copy, rebuild);
      } finally {
        idle.push(copy);
      }
    });
  }

  close(): Promise<void> {
    return this.evict(0);
  }

  private async withInstall<Result>(
    lesson: Lesson,
    sources: FileSet,
    signal: AbortSignal,
    use: (install: Install, plan: InstallPlan) => Promise<Result>,
  ): Promise<Result> {
    const files: FileSet = lesson.setup ? sources : new Map();
    const plan = planInstall(lesson.setup ?? '', files);
    const slot = this.slots.get(plan.key) ?? { install: this.install(lesson, files, plan, signal), users: 0 };
    this.slots.delete(plan.key);
    this.slots.set(plan.key, slot);
    slot.users++;
    try {
      const install = await slot.install.catch((error: unknown) => {
        if (this.slots.get(plan.key) === slot) this.slots.delete(plan.key);
        throw error;
      });
      return await use(install, plan);
    } finally {
      slot.users--;
      await this.evict(MAX_IDLE_INSTALLS);
    }
  }

  private async install(lesson: Lesson, sources: FileSet, plan: InstallPlan, signal: AbortSignal): Promise<Install> {
    const folder = await newScratchFolder();
    try {
      await writeFileSet(sources, folder, signal);
      await runSetup(lesson, folder, this.parts.context, signal);
      if (!plan.shared) return { folder, replaced: sources, idle: [] };
      // What install scripts built here comes from one commit's code, and could be another's answer.
      const built = filterFiles(await readWork(folder, signal), (name) => !PLUG_AND_PLAY.test(name));
      return { folder, replaced: new Map([...sources, ...built]), idle: [] };
    } catch (error) {
      await removeScratchFolder(folder);
      throw error;
    }
  }

  private async evict(kept: number): Promise<void> {
    const unused = [...this.slots].filter(([, { users }]) => users === 0);
    const going = unused.slice(0, Math.max(0, unused.length - kept));
    for (const [key] of going) this.slots.delete(key);
    for (const [, slot] of going) {
      const { folder, idle } = await slot.install;
      await Promise.allSettled([removeScratchFolder(folder), ...idle.map((copy) => copy.remove())]);
    }
  }
}
