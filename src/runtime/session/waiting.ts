import type { Agent } from '../../agent/agent.ts';
import type { AgentEvent, DoneEvent } from '../../protocol/events.ts';
import type { ToolInfo } from '../../protocol/tool.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { TurnResult } from '../api/session.ts';
import { answerOf } from './answer.ts';

interface RunningSession {
  agent: Agent;
  stored: StoredSession;
  toolInfo(name: string): ToolInfo;
}

/** The first event that is `wanted`, from `act` on. */
function nextEvent<Event extends AgentEvent>(
  agent: Agent,
  wanted: (event: AgentEvent) => event is Event,
  act: () => void,
): Promise<Event> {
  return new Promise((resolve) => {
    const stop = agent.subscribe((event) => {
      if (!wanted(event)) return;
      stop();
      resolve(event);
    });
    act();
  });
}

/** Does `act`, and waits for the end of the turn that it starts or ends. */
export async function untilDone(session: RunningSession, act: () => void): Promise<TurnResult> {
  const { agent, stored } = session;
  const start = stored.end;
  let output: unknown;
  const stop = agent.subscribe((event) => {
    if (event.type === 'output') output = event.value;
  });
  const done = await nextEvent(agent, (event): event is DoneEvent => event.type === 'done' && !event.parentCallId, act);
  stop();
  const entries = stored.since(start).map(({ entry }) => entry);
  const answered = output !== undefined && (done.reason === 'finished' || done.reason === 'checks');
  return { ...done, text: answerOf(entries, (name) => session.toolInfo(name)), ...(answered && { output }) };
}

/** Drops what is queued, interrupts what runs, and waits until nothing does. */
export async function stopAgent(agent: Agent): Promise<void> {
  const isQuiet = (): boolean => !agent.turnRunning && agent.operations.length === 0;
  agent.send({ type: 'retract' });
  if (isQuiet()) return;
  await nextEvent(
    agent,
    (_): _ is AgentEvent => isQuiet(),
    () => agent.send({ type: 'interrupt' }),
  );
}
