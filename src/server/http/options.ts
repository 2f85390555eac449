import type { AgentEvent, SessionOptions } from '../../runtime/api/index.ts';

export interface RunsOptions {
  maxSessions: number;
  /** How the server was started. A request can choose a profile and its sampling, and never the permissions. */
  defaults: SessionOptions;
  /** Hears every event of every turn. */
  onEvent(event: AgentEvent): void;
}

export interface ServerOptions extends RunsOptions {
  host: string;
  /** 0 picks a free one. */
  port: number;
  token: string;
}

export interface Server {
  /** The base URL for a client, ending in `/v1`. */
  url: string;
  /** Whether only this machine can reach it. */
  loopback: boolean;
  close(): Promise<void>;
}
