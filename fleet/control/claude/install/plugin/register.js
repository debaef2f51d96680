// fleettop's plugin for Claude Code. It only carries messages: the fleettop binary decides.
// Whatever fails here lets the session go on as if there were no plugin.

/** @typedef {import("claude-code").EngineInterface} Host */
/** @typedef {{hold?: boolean, refuse?: string, notice?: string, pass?: number}} Answer */
/** @typedef {{id: string, text: string, agent?: string}} Letter */
/** @typedef {{socket?: string, stop?: string[], abort?: string, say?: Letter[], report?: boolean, revoke?: boolean}} Order */
/** @typedef {{socket: Promise<string>, end: () => void, starter?: AbortSignal}} Relay */

/** @type {string[]} the binary, "relay", the state folder and the Claude folder */
const COMMAND = [/* set by the installer */];

const START_MS = 3000; // for the relay to say where it listens
const ANSWER_MS = 12000; // longer than the relay ever takes, even to replace a hung guard
const RETRY_MS = 5000; // before a relay that failed is tried again
const REPLACE_MS = 500; // before a relay that was killed is replaced
const TAKEN_MS = 400; // after which a message that is not refused is known to be waiting its turn
const QUIET_MS = 10000; // between two showings of the same refusal

/** @type {Relay | undefined} */
let relay;
/** @type {WeakMap<Relay, string>} */
const sockets = new WeakMap();
let retryAt = 0;
let mayFetch = true;
/** @type {string | undefined} */
let mainTurn;
let shown = { text: "", at: 0 };
/**
 * By agent, the response whose cost is on its way to the relay while the thread runs its tools.
 * @type {Map<string | undefined, Promise<void>>}
 */
const settling = new Map();

/**
 * By agent, leave to send its next request without waiting for an answer.
 * @type {Map<string | undefined, {model: string, until: number}>}
 */
let passes = new Map();

/**
 * By agent, the name under which its first request was reserved before it had an id.
 * @type {Map<string | undefined, string>}
 */
const tickets = new Map();
let spawns = 0;

/** @returns {void} */
function ignore() {}

/**
 * Starts the relay and obeys it, one order a line, for as long as it runs.
 * @param {Host} $
 * @param {AbortSignal} [starter] of the thread that needs it, whose stop ends it too
 * @returns {Relay}
 */
function startRelay($, starter) {
  const output = $.process.spawn({ argv: COMMAND });
  /** @type {(socket: string) => void} */
  let found = ignore;
  /** @type {Relay} */
  const started = {
    starter,
    socket: new Promise((resolve) => (found = resolve)),
    end() {
      found("");
      passes = new Map();
      if (relay === started) relay = undefined;
      output.return({ code: null, signal: null }).catch(ignore);
    },
  };
  const listen = async () => {
    let rest = "";
    for await (const { stream, text } of output) {
      if (stream !== "stdout") continue;
      const lines = (rest + text).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        /** @type {Order} */
        const order = JSON.parse(line);
        if (order.socket) found(order.socket);
        obey($, order);
      }
    }
  };
  const replace = async () => {
    const wasKilled = relay === started && sockets.has(started);
    started.end();
    if (wasKilled) await $.clock.sleep(REPLACE_MS).then(() => report($));
  };
  listen()
    .then(replace, replace)
    .catch(ignore);
  return started;
}

/**
 * Nothing is awaited: a parent must be stopped before the end of a child can wake it.
 * @param {Host} $
 * @param {Order} order
 * @returns {void}
 */
function obey($, order) {
  if (order.revoke) passes = new Map();
  if (order.abort && mainTurn) halt($, mainTurn, order.abort).catch(ignore);
  for (const id of order.stop ?? []) $.tool.call({ tool: "TaskStop", task_id: id }).catch(ignore);
  for (const letter of order.say ?? []) say($, letter).catch(ignore);
  if (order.report) report($);
}

/**
 * Passes on a message from the user, and tells the relay how that went.
 * @param {Host} $
 * @param {Letter} letter
 * @returns {Promise<void>}
 */
async function say($, { id, text, agent }) {
  const refusal = (agent ? tellAgent($, agent, text) : tellMainThread($, text)).catch(String);
  await ask($, "/said", { letter: id, reason: await Promise.race([refusal, $.clock.sleep(TAKEN_MS)]) });
}

/**
 * @param {Host} $
 * @param {string} text
 * @returns {Promise<string | undefined>} why it was refused
 */
async function tellMainThread($, text) {
  return (await $.prompt.submit({ text, asUser: true, wait: !mainTurn })).drop;
}

/**
 * @param {Host} $
 * @param {string} agentId
 * @param {string} text
 * @returns {Promise<string | undefined>} why it was refused
 */
async function tellAgent($, agentId, text) {
  // Only this reaches an agent that is in its last request, or waits for its children.
  return (await $.session.send({ to: { agentId }, text })).reason;
}

/**
 * Ends the main thread's turn, and the commands that it is waiting for.
 * @param {Host} $
 * @param {string} turnId
 * @param {string} text
 * @returns {Promise<void>}
 */
async function halt($, turnId, text) {
  const reading = $.session.messages();
  await endTurn($, turnId, text);
  const calls = (await reading).findLast(({ role }) => role === "assistant")?.toolUses ?? [];
  const commands = calls.filter(({ tool, result }) => tool === "Bash" && result === undefined).map(({ input }) => input.command);
  if (commands.length > 0) await ask($, "/cut", { commands });
}

/**
 * @param {Host} $
 * @param {string} turnId
 * @param {string} text
 * @returns {Promise<void>}
 */
async function endTurn($, turnId, text) {
  if (text !== shown.text || Date.now() - shown.at > QUIET_MS) {
    shown = { text, at: Date.now() };
    $.ui.log(text);
  }
  await $.turn.abort({ turnId }).catch(ignore);
}

/**
 * Sends the relay an event, with a new relay if the first has gone or hangs.
 * @param {Host} $
 * @param {string} path
 * @param {object} event
 * @param {AbortSignal} [signal] of the thread that asks, whose end is no fault of the relay's
 * @returns {Promise<Answer>}
 */
async function ask($, path, event, signal) {
  for (let tries = 0; tries < 2 && Date.now() >= retryAt; tries++) {
    /** @type {Relay | undefined} */
    let asked;
    try {
      asked = relay ??= startRelay($, signal);
      const socketPath = await socketOf($, asked);
      const body = JSON.stringify({ session: await $.session.id(), resting: !mainTurn, ...event });
      return JSON.parse(await post($, socketPath, path, body));
    } catch {
      if (signal?.aborted) return {};
      asked?.end();
      const cannotStart = !asked || !(sockets.has(asked) || asked.starter?.aborted);
      if (cannotStart) break;
    }
  }
  if (Date.now() >= retryAt) retryAt = Date.now() + RETRY_MS;
  return {};
}

/**
 * Some versions and policies let a plugin make no request, even to a socket. A process then carries it.
 * @param {Host} $
 * @param {string} socketPath
 * @param {string} path
 * @param {string} body
 * @returns {Promise<string>}
 */
async function post($, socketPath, path, body) {
  if (mayFetch) {
    try {
      const reply = await $.http.fetch(`http://fleettop${path}`, { method: "POST", body, socketPath, timeoutMs: ANSWER_MS });
      return reply.ok ? reply.text : "{}";
    } catch (error) {
      if (!String(error).includes("fetch: refused")) throw error;
      mayFetch = false;
    }
  }
  const [binary = "", , state = ""] = COMMAND;
  const { stdout } = await $.process.run([binary, "courier", state, socketPath, path], { stdin: body, timeoutMs: ANSWER_MS });
  return stdout;
}

/**
 * @param {Host} $
 * @param {Relay} of
 * @returns {Promise<string>}
 */
async function socketOf($, of) {
  const socket = sockets.get(of) ?? (await Promise.race([of.socket, $.clock.sleep(START_MS).catch(ignore)]));
  if (!socket) throw new Error("the relay did not start");
  sockets.set(of, socket);
  return socket;
}

/**
 * Claude Code's own total and the plan's quota.
 * @param {Host} $
 * @returns {Promise<object | undefined>}
 */
async function usageOf($) {
  try {
    const { startedAt, cost, rateLimits } = await $.session.usage();
    return { startedAt, cost, rateLimits };
  } catch {
    return undefined;
  }
}

/**
 * @param {Host} $
 * @returns {Promise<void>}
 */
async function report($) {
  let caps;
  try {
    caps = await $.agent.limits();
  } catch {
    // The first versions with plugins cannot tell.
  }
  await ask($, "/report", { caps, usage: await usageOf($) });
}

/**
 * @param {Host} $
 * @param {{agent?: string, model: string, began: number, tokens: object | null, more?: boolean}} response
 * @returns {Promise<void>}
 */
async function settle($, response) {
  await settling.get(response.agent);
  await askWithPass($, "/response", { ...response, usage: await usageOf($) });
  settling.delete(response.agent);
}

/**
 * Sends an event that a request is to follow, and keeps the pass that it may get for that request.
 * @param {Host} $
 * @param {string} path
 * @param {{model: string, agent?: string, ticket?: string, [more: string]: unknown}} event
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
async function askWithPass($, path, event, signal) {
  const current = passes; // a pass that is revoked on its way lands in a map that nobody reads
  const asked = Date.now();
  const answer = await ask($, path, event, signal);
  if (answer.pass) current.set(event.ticket ?? event.agent, { model: event.model, until: asked + answer.pass });
  return answer;
}

/**
 * Gives a new agent what was reserved for it.
 * @param {string} ticket
 * @param {string | undefined} agent
 * @returns {void}
 */
function handOver(ticket, agent) {
  const pass = passes.get(ticket);
  passes.delete(ticket);
  if (!agent) return;
  tickets.set(agent, ticket);
  if (pass) passes.set(agent, pass);
}

/**
 * @param {Host} $
 * @param {string | undefined} agent
 * @param {string} model
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
async function askToSend($, agent, model, signal) {
  await settling.get(agent);
  const pass = passes.get(agent);
  const request = { agent, model, ticket: tickets.get(agent) };
  passes.delete(agent);
  tickets.delete(agent);
  // A spawn names its model by an alias, such as "sonnet".
  if (!pass || !model.includes(pass.model) || Date.now() >= pass.until) return ask($, "/request", request, signal);
  settling.set(agent, ask($, "/sent", request).then(ignore));
  return {};
}

/**
 * @param {import("claude-code").On} on
 * @returns {void}
 */
export function register(on) {
  on("session.start", async ($, event, next) => {
    await report($);
    return next(event);
  });

  on("session.end", async ($, event, next) => {
    await Promise.all(settling.values());
    await ask($, "/end", { session: event.sessionId, reason: event.reason, usage: await usageOf($) }, next.signal);
    return next(event);
  });

  on("prompt.submit", async ($, event, next) => {
    if (event.origin.kind === "composer") shown = { text: "", at: 0 };
    const model = await $.session.model().catch(() => "");
    await askWithPass($, "/prompt", { origin: event.origin.kind, model }, next.signal);
    return next(event);
  });

  on("turn.step", async function* ($, event, next) {
    const { turnId, index, model, agentId: agent } = event;
    if (!agent) mainTurn = turnId;
    let answer = await askToSend($, agent, model, next.signal);
    let told = false;
    while (answer.hold) {
      if (answer.notice && !agent && !told) $.ui.log(answer.notice);
      told ||= Boolean(answer.notice);
      // Claude Code fails an agent that shows no progress for some minutes. This is not recorded.
      if (agent) yield { kind: "thinking", index: 0, text: "" };
      answer = await ask($, "/request", { agent, model }, next.signal);
    }
    if (answer.refuse && agent) {
      yield { kind: "text", index: 0, text: answer.refuse };
      yield { kind: "stop", stopReason: "end_turn", usage: null };
      return { turnId, index, answer: answer.refuse, toolUses: [], stopReason: "end_turn", usage: null };
    }
    if (answer.refuse || next.signal.aborted) {
      if (answer.refuse) await endTurn($, turnId, answer.refuse);
      return { turnId, index, answer: "", toolUses: [], stopReason: null, usage: null };
    }
    const began = Date.now();
    const result = yield* next(event);
    settling.set(agent, settle($, { agent, model, began, tokens: result.usage, more: result.toolUses.length > 0 }));
    return result;
  });

  on("turn.complete", async ($, event, next) => {
    if (!event.agentId) mainTurn = undefined;
    await settling.get(event.agentId);
    passes.delete(event.agentId);
    tickets.delete(event.agentId);
    await ask($, "/rest", { agent: event.agentId }, next.signal);
    return next(event);
  });

  on("session.compact", async ($, event, next) => {
    const agent = event.agentId;
    if (event.trigger === "precompute") { // it runs beside the thread's own requests
      const { refuse } = await ask($, "/compact", { agent, origin: event.trigger }, next.signal);
      return refuse ? { skip: refuse } : next(event);
    }
    await settling.get(agent);
    passes.delete(agent);
    /** @type {Answer} */
    let answer = { hold: true };
    while (answer.hold) answer = await ask($, "/compact", { agent, origin: event.trigger }, next.signal);
    if (answer.refuse) return { skip: answer.refuse };
    const began = Date.now();
    try {
      return await next(event);
    } finally {
      await settle($, { agent, model: "", began, tokens: null });
    }
  });

  on("command.run", { command: ["btw", "recap", "fork", "insights"] }, async ($, event, next) => {
    const { refuse } = await ask($, "/aside", {}, next.signal);
    return refuse ? { text: refuse, isTextDisplayOnly: true } : next(event);
  });

  on("agent.spawn", async ($, event, next) => {
    const resume = event.resume?.agentId;
    const ticket = resume ?? `spawn-${++spawns}`;
    const model = event.model ?? event.parentModel;
    const spawn = { agent: event.parentAgentId, run: event.workflow?.runId, resume, ticket, model };
    const { refuse } = await askWithPass($, "/spawn", spawn, next.signal);
    if (refuse) return { deny: refuse };
    const result = await next(event);
    if (!resume) handOver(ticket, result.agentId);
    return result;
  });

  // The matchers spare every other tool call the trip to this script.
  on("classic.PreToolUse", { command: /fleettop/ }, async ($, event, next) => {
    const { refuse } = await ask($, "/tool", { tool: event.tool, input: { command: event.command } }, next.signal);
    return refuse ? { deny: refuse } : next(event);
  });

  on("classic.PreToolUse", { file_path: /fleettop/ }, async ($, event, next) => {
    const { refuse } = await ask($, "/tool", { tool: event.tool, input: { file_path: event.file_path } }, next.signal);
    return refuse ? { deny: refuse } : next(event);
  });

  on("tool.call", { tool: ["Workflow", "SendMessage"] }, async ($, event, next) => {
    const { refuse } = await ask($, "/tool", { agent: event.agentId, tool: event.tool }, next.signal);
    return refuse ? { deny: refuse } : next(event);
  });

  on("tool.call", { tool: ["WebSearch", "WebFetch"] }, async ($, event, next) => {
    const began = Date.now();
    const result = await next(event);
    await settling.get(event.agentId);
    await ask($, "/searched", { agent: event.agentId, began, usage: await usageOf($) }, next.signal);
    return result;
  });
}
