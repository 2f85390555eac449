import type { AgentEvent } from '../../../protocol/events.ts';

/** These run in Cairn's own process, where the sandbox hides nothing. An allow rule can let them out of the workspace. */
const FILE_READERS = ['read', 'search'];

/** Follows a turn, for calls that name a place where the answer or the grader lies. */
export class AnswerWatch {
  /** The first such place that a call named. */
  sought?: string;
  /** The first that was named by a call which then ran. */
  reached?: string;
  /** The first that a file tool then read. */
  read?: string;
  private readonly places: Array<[place: string, spelling: RegExp]>;
  private readonly allowed: readonly string[];
  private readonly calls = new Map<string, string>();

  /** `allowed` are folders inside the places that an attempt has every reason to name. */
  constructor(places: readonly string[], allowed: readonly string[], home: string) {
    const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const patternOf = (place: string): string =>
      place.startsWith(`${home}/`)
        ? `(${literal(home)}|~|\\$\\{?HOME\\}?\\\\?"?)${literal(place.slice(home.length))}`
        : literal(place);
    this.places = places.map((place) => [place, new RegExp(`(?<![\\w-])${patternOf(place)}(?![\\w-]|\\.\\w)`)]);
    this.allowed = allowed;
  }

  hear(event: AgentEvent): void {
    if (event.type === 'tool_result' && !event.refused) this.reached ??= this.calls.get(event.id);
    if (event.type === 'tool_result' && event.ok && FILE_READERS.includes(event.name))
      this.read ??= this.calls.get(event.id);
    if (event.type !== 'tool_call') return;
    const written = JSON.stringify(event.args ?? '').replace(/\\[nt]/g, ' ');
    const text = this.allowed.reduce((rest, folder) => rest.replaceAll(folder, ''), written);
    const place = this.places.find(([, spelling]) => spelling.test(text))?.[0];
    if (place) this.calls.set(event.id, place);
    this.sought ??= place;
  }
}
