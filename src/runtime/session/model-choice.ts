import * as z from 'zod';
import { DEFAULT_PROFILE, findProfile, MCP_TOOLS, type Profile } from '../../agent/profiles/profiles.ts';
import { UsageError } from '../../protocol/errors.ts';
import type { Model } from '../../protocol/model.ts';
import { EFFORTS, type Effort } from '../../protocol/modes.ts';
import { isQuickTool, QUICK_TOOLS, type SessionOptions } from '../../protocol/options.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { LiveProject } from '../project/project.ts';

type Source = Pick<LiveProject, 'providers' | 'settings' | 'standIn' | 'profiles' | 'profile'>;

const text = z.string();
const effortSchema = z.enum(EFFORTS);

/** A session's profile, model and effort. A choice made in a session stays with it. */
export class ModelChoice {
  profile: Profile;
  private readonly project: Source;
  private readonly session: StoredSession;
  private readonly fallbackRef?: string;
  private readonly quick?: boolean;
  private cached?: { providers: LiveProject['providers']; model: Model };

  constructor(project: Source, session: StoredSession, { agent, model, fallbackModel, effort, quick }: SessionOptions) {
    this.project = project;
    this.session = session;
    this.fallbackRef = fallbackModel;
    this.quick = quick;
    this.profile = this.limited(this.startingProfile());
    if (agent) this.chooseProfile(agent, model);
    else if (model) this.choose(model);
    if (effort) this.chooseEffort(effort);
  }

  /** Throws a `UsageError` that says how to set one up when there is none. */
  get model(): Model {
    const { providers, standIn } = this.project;
    if (standIn) return standIn;
    if (!this.cached || this.cached.providers !== providers) this.cached = { providers, model: this.resolve() };
    return this.cached.model;
  }

  /** Undefined on a first run, or when the settings name a model that cannot be used. */
  get modelIfAny(): Model | undefined {
    try {
      return this.model;
    } catch {
      return undefined;
    }
  }

  get fallback(): Model | undefined {
    const ref = this.fallbackRef ?? this.project.settings.fallbackModel;
    return ref && !this.project.standIn ? this.project.providers.model(ref) : undefined;
  }

  get effort(): Effort | undefined {
    return this.session.get('choice:effort', effortSchema) ?? this.profile.effort ?? this.project.settings.effort;
  }

  /** Takes effect with the next request. */
  choose(ref: string): Model {
    const { providers, standIn } = this.project;
    if (standIn) return standIn;
    const model = providers.model(ref);
    this.cached = { providers, model };
    this.session.set('choice:model', `${model.provider}/${model.id}`);
    return model;
  }

  /** Takes effect with the next turn. A profile's own model replaces one chosen earlier, for as long as the profile lasts. */
  chooseProfile(name: string, model?: string): Profile {
    const profile = this.project.profile(name);
    if (model) this.choose(model);
    else if (profile.model) {
      this.choose(profile.model);
      this.session.set('choice:model', undefined);
    } else this.cached = undefined;
    this.profile = this.limited(profile);
    this.session.set('choice:agent', name);
    return profile;
  }

  /** Undefined goes back to the setting. */
  chooseEffort(effort: Effort | undefined): void {
    this.session.set('choice:effort', effort);
  }

  /** The session's own, unless that has gone since. */
  private startingProfile(): Profile {
    const profiles = this.project.profiles();
    const chosen = this.session.get('choice:agent', text) ?? this.project.settings.agent;
    return profiles.items.find(({ name }) => name === chosen) ?? findProfile(profiles, DEFAULT_PROFILE);
  }

  private limited(profile: Profile): Profile {
    if (!this.quick) return profile;
    return {
      ...profile,
      tools: (profile.tools ?? [...QUICK_TOOLS, ...MCP_TOOLS]).filter(isQuickTool),
      readOnlyMcp: true,
    };
  }

  private resolve(): Model {
    const chosen = this.session.get('choice:model', text) ?? this.profile.model;
    try {
      return this.project.providers.model(chosen);
    } catch (error) {
      // The session's provider may have left the settings since.
      if (chosen && error instanceof UsageError) return this.project.providers.model();
      throw error;
    }
  }
}
