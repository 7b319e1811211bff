// The admin API. Its paths are relative, so the page also works behind a proxy's prefix.
import { askForToken, savedToken } from "./login.js";

const TIMEOUT_MS = 15000;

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

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
async function request(method, path, body) {
  const token = savedToken();
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  const response = await fetch(`v1/${path}`, {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: JSON.stringify(body),
    signal: timeout.signal,
  }).catch(() => {
    throw new Error("The daemon does not answer.");
  });
  clearTimeout(timer);
  if (response.status === 401) {
    if (token === savedToken()) await askForToken();
    return request(method, path, body);
  }
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: `HTTP ${response.status}` }));
  throw new ApiError(response.status, error);
}

/** @template {"status" | "sessions"} T @param {T} topic @returns {Promise<Answers[T]>} */
export const getFromDaemon = (topic) => request("GET", topic);

export class SessionApi {
  /** @param {string} name */
  constructor(name) {
    this.path = `sessions/${encodeURIComponent(name)}`;
  }

  /**
   * @template {keyof Answers} T
   * @param {T} topic
   * @param {Query} query Undefined and empty values are left out.
   * @returns {Promise<Answers[T]>}
   */
  get(topic, query = {}) {
    const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
    const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
    return request("GET", `${this.path}/${topic}?${search}`);
  }

  /** All connected players, and the first page of away players, whose number has no limit. */
  async players() {
    const pages = await Promise.all([
      this.get("players", { connected: true }),
      this.get("players", { connected: false, limit: 1000 }),
    ]);
    // A player who connected or disconnected between the two requests may be in both pages.
    const all = pages.flatMap((page) => page.players);
    return [...new Map(all.map((player) => [player.entity, player])).values()];
  }

  /** @param {"pause" | "resume" | "step" | "kick"} action @param {object} body */
  post(action, body = {}) {
    return request("POST", `${this.path}/${action}`, body);
  }

  /** @param {Id} id @returns {Promise<Entity | null>} Null if there is none. */
  entity(id) {
    return request("GET", this.entityPath(id)).catch((error) => {
      if (hasStatus(error, 404)) return null;
      throw error;
    });
  }

  /** @param {Id} id @param {object} changes */
  edit(id, changes) {
    return request("PATCH", this.entityPath(id), changes);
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
