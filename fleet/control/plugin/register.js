// @ts-check
// fleettop's plugin for Claude Code. It only carries messages: the fleettop binary decides.
// Every failure is swallowed, since a missing binary must never harm the session.

/**
 * The part of Claude Code's plugin interface that is used here.
 * @typedef {object} Host
 * @property {{spawn(options: {argv: string[]}): AsyncIterable<{stream: string, text: string}>}} process
 * @property {{call(input: {tool: string, task_id: string}): Promise<unknown>}} tool
 * @property {{limits(): Promise<object>}} agent
 * @property {{id(): Promise<string>, usage(): Promise<{cost?: object, rateLimits?: object[]}>}} session
 */
/** @typedef {{parentAgentId?: string, workflow?: {runId: string}, resume?: {agentId: string}}} Spawn */
/** @typedef {($: Host, event: Spawn, next: (event: Spawn) => Promise<unknown>) => Promise<unknown>} Handler */
/** @typedef {{stop?: string[], relay?: number}} Message */

/** @type {string[]} */
const COMMAND = [/* set by the installer */];

let listening = false;
let lastReport = "";

/**
 * Runs the binary once and returns what it printed.
 * @param {Host} $
 * @param {string} verb
 * @param {string} argument
 * @returns {Promise<string>}
 */
async function ask($, verb, argument) {
  let answer = "";
  for await (const { stream, text } of $.process.spawn({ argv: [...COMMAND, verb, argument] })) {
    if (stream === "stdout") answer += text;
  }
  return answer.trim();
}

/**
 * Passes on the caps, the cost and the quota when they have changed.
 * @param {Host} $
 * @param {number} relay
 * @returns {Promise<void>}
 */
async function report($, relay) {
  let limits;
  try {
    limits = await $.agent.limits();
  } catch {} // the first versions with plugins cannot tell
  const { cost, rateLimits } = await $.session.usage();
  const text = JSON.stringify({ relay, session: await $.session.id(), limits, cost, rateLimits });
  if (text !== lastReport) {
    lastReport = text;
    await ask($, "report", text);
  }
}

/**
 * Obeys the relay, which prints one message a line, for as long as it runs.
 * @param {Host} $
 * @returns {Promise<void>}
 */
async function listen($) {
  if (listening) return;
  listening = true;
  try {
    let rest = "";
    for await (const { stream, text } of $.process.spawn({ argv: [...COMMAND, "listen", ""] })) {
      if (stream !== "stdout") continue;
      const lines = (rest + text).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        /** @type {Message} */
        const message = JSON.parse(line);
        // Not awaited: a parent must be stopped before the end of a child can wake it.
        for (const id of message.stop ?? []) $.tool.call({ tool: "TaskStop", task_id: id }).catch(() => {});
        if (message.relay) report($, message.relay).catch(() => {});
      }
    }
  } catch {}
  listening = false;
}

/**
 * @param {(event: string, handler: Handler) => void} on
 * @returns {void}
 */
export function register(on) {
  on("session.start", async ($, event, next) => {
    const result = await next(event);
    listen($);
    return result;
  });
  on("agent.spawn", async ($, event, next) => {
    listen($); // in case the relay was killed
    let refusal = "";
    try {
      const spawn = { session: await $.session.id(), parent: event.parentAgentId, run: event.workflow?.runId, resume: event.resume?.agentId };
      refusal = await ask($, "spawn", JSON.stringify(spawn));
    } catch {}
    return refusal ? { deny: refusal } : next(event);
  });
}
