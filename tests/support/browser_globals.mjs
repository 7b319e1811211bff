// For `node --import`: what the client's entry for browsers needs, and Debian 12's Node.js 18 lacks.
import { webcrypto } from "node:crypto";
import WebSocket from "/usr/share/nodejs/ws/wrapper.mjs";

if (!globalThis.crypto) globalThis.crypto = webcrypto;
if (!globalThis.WebSocket) globalThis.WebSocket = WebSocket;
