// The admin API. Its paths are relative, so the page also works behind a proxy's prefix.
import { askForToken, savedToken } from "./login.js";

const TIMEOUT_MS = 15000;
export const MAX_AWAY = 1000;

/** @typedef {Record<string, string | number | boolean | undefined>} Query */

/** An error response from the daemon. */
export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number} status */
export const hasStatus = (error, status) => error instanceof ApiError && error.status === status;

/**
 * A browser makes only six requests at a time, and those for a stuck session wait for seconds. So
 * each poll makes one at a time, and a view's requests end with the view.
 * @param {string} method @param {string} path
 * @param {{ body?: object, signal?: AbortSignal }} options
 * @returns {Promise<any>}
 */
async function request(method, path, { body, signal } = {}) {
  const token = savedToken();
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  signal?.addEventListener("abort", abort);
  const response = await fetch(`v1/${path}`, {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: JSON.stringify(body),
    signal: attempt.signal,
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  clearTimeout(timer);
  signal?.removeEventListener("abort", abort);

  if (response?.status === 401) {
    if (token === savedToken()) await askForToken();
    return request(method, path, { body, signal });
  }
  // Whatever is not JSON comes from a proxy.
  if (!response || !answer) throw new Error("The daemon does not answer.");
  if (!response.ok) throw new ApiError(response.status, answer.error);
  return answer;
}

/** @param {string} path @param {Query} query Undefined and empty values are left out. */
function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  return given.length ? `${path}?${search}` : path;
}

/**
 * @template {keyof Answers} T
 * @param {T} topic @param {Query} query @param {AbortSignal} [signal]
 * @returns {Promise<Answers[T]>}
 */
export const getFromDaemon = (topic, query = {}, signal = undefined) =>
  request("GET", withQuery(topic, query), { signal });

/** @returns {Promise<RulesFile>} */
export const getRules = () => request("GET", "rules");

/** @param {Rule[]} rules @returns {Promise<Checked>} */
export const checkRules = (rules) => request("POST", "rules/check", { body: { rules } });

/** @param {Rule[]} rules @param {string} revision @returns {Promise<{ revision: string }>} */
export const putRules = (rules, revision) => request("PUT", "rules", { body: { rules, revision } });

export class SessionApi {
  /** @param {string} name @param {AbortSignal} [signal] Ends the reads, and never a change. */
  constructor(name, signal) {
    this.signal = signal;
    this.path = `sessions/${encodeURIComponent(name)}`;
  }

  /**
   * @template {keyof Answers} T
   * @param {T} topic
   * @param {Query} query
   * @returns {Promise<Answers[T]>}
   */
  get(topic, query = {}) {
    return request("GET", withQuery(`${this.path}/${topic}`, query), { signal: this.signal });
  }

  /** All connected players, and the first page of away players, whose number has no limit. */
  async players() {
    const connected = await this.get("players", { connected: true });
    const away = await this.get("players", { connected: false, limit: MAX_AWAY });
    // A player who connected or disconnected between the two requests may be in both pages.
    const all = [...connected.players, ...away.players];
    const players = [...new Map(all.map((player) => [player.entity, player])).values()];
    return { players, hasMore: away.next !== null };
  }

  /** @param {"pause" | "resume" | "step" | "kick" | "timeline"} action @param {object} body */
  post(action, body = {}) {
    return request("POST", `${this.path}/${action}`, { body });
  }

  /** @param {Id} id @returns {Promise<Entity | null>} Null if there is none. */
  entity(id) {
    return request("GET", this.entityPath(id), { signal: this.signal }).catch((error) => {
      if (hasStatus(error, 404)) return null;
      throw error;
    });
  }

  /** @param {Id} id @param {object} changes */
  edit(id, changes) {
    return request("PATCH", this.entityPath(id), { body: changes });
  }

  /** @param {Id} id */
  despawn(id) {
    return request("DELETE", this.entityPath(id));
  }

  /** @private @param {Id} id */
  entityPath(id) {
    return `${this.path}/entities/${encodeURIComponent(id)}`;
  }
}
