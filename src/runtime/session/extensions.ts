import { ownToolName } from '../../agent/calls/aliases.ts';
import { loadExtension } from '../../features/extensions/index.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { Tool, ToolInfo } from '../../protocol/tool.ts';

export interface ExtensionSources {
  /** The built-in features, then those given to `createCairn`. */
  given: Extension[];
  /** Those whose `tools` can be called at any time, at no cost. */
  listable: Extension[];
  /** Trusting the project adds to them. */
  files(): readonly string[];
  /** What must be there before any of them is used. */
  first?: Promise<void>;
  warn(text: string): void;
}

/** One session's extensions: the built-in features, and the user's own behind the same interface. */
export class SessionExtensions {
  /** It grows as files load. */
  readonly list: Extension[];
  private readonly sources: ExtensionSources;
  private readonly tried = new Set<string>();
  private loading: Promise<void>;
  private tools?: Map<string, Tool>;

  constructor(sources: ExtensionSources) {
    this.sources = sources;
    this.list = [...sources.given];
    this.loading = sources.first ?? Promise.resolve();
  }

  /** Loads the files that have not been tried yet. One that fails is named and skipped. */
  ready(): Promise<void> {
    const waiting = this.sources.files().filter((file) => !this.tried.has(file));
    for (const file of waiting) {
      this.tried.add(file);
      this.loading = this.loading.then(() => this.load(file));
    }
    return this.loading;
  }

  /** Never starts anything, so that an old transcript can be drawn with it. */
  toolInfo(name: string): ToolInfo {
    this.tools ??= new Map(
      this.list.flatMap((extension) => this.toolsAtHand(extension)).map((tool) => [tool.name, tool]),
    );
    const tool = this.tools.get(name) ?? this.tools.get(ownToolName(name));
    const { kind = 'other', label = tool?.name ?? name } = tool ?? {};
    return { kind, label };
  }

  /** Runs a hook of each, so that one's fault is the user's to see and costs the others nothing. */
  each(hook: (extension: Extension) => void): void {
    for (const extension of this.list) {
      try {
        hook(extension);
      } catch (error) {
        const text = `An extension failed: ${messageOf(error)}`;
        if (this.tried.has(text)) continue;
        this.tried.add(text);
        this.sources.warn(text);
      }
    }
  }

  async close(): Promise<void> {
    await this.loading;
    await Promise.allSettled(this.list.map(async (extension) => extension.close?.()));
  }

  private toolsAtHand(extension: Extension): readonly Tool[] {
    const { tools = [] } = extension;
    if (typeof tools !== 'function') return tools;
    const listed = this.sources.listable.includes(extension) ? tools() : [];
    return listed instanceof Promise ? [] : listed;
  }

  private async load(file: string): Promise<void> {
    try {
      this.list.push(await loadExtension(file));
      this.tools = undefined;
    } catch (error) {
      this.sources.warn(messageOf(error));
    }
  }
}
