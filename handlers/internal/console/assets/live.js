// @ts-check
// Keeps the page up to date by asking for it again. No connection is held, so
// one box, replicas and Lambda all work alike.
import { keepingDrafts } from "./drafts.js";
import { guarding } from "./guard.js";
import { morph } from "./morph.js";

const page = document.getElementById("page");
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
const pace = Number(page?.dataset.pace ?? 0);
/** A slow service is left alone for this many times as long as it took. */
const restFactor = 10;
const longestRest = 30_000;

let tag = "";
let timer = 0;
let asking = new AbortController();

/**
 * @param {string} address
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
export function ask(address, options = {}) {
  return fetch(address, { ...options, headers: { ...options.headers, "Drover-Script": "1" } });
}

/**
 * @param {Response} response
 * @returns {Promise<Document>}
 */
export async function read(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Asks now, and again for as long as the page is in view. */
export async function refresh() {
  clearTimeout(timer);
  asking.abort();
  if (!page || !pace || document.hidden) return;
  const { signal } = (asking = new AbortController());
  const started = performance.now();
  const trouble = await catchUp(page, AbortSignal.any([signal, AbortSignal.timeout(longestRest)])).catch(() => "Drover does not answer. Trying again…");
  if (signal.aborted) return;
  if (offline.textContent !== trouble) offline.textContent = trouble;
  timer = setTimeout(refresh, Math.max(pace, Math.min(restFactor * (performance.now() - started), longestRest)));
}

/**
 * @param {HTMLElement} shown
 * @param {AbortSignal} signal
 * @returns {Promise<string>} why the page is out of date, if it is
 */
async function catchUp(shown, signal) {
  const response = await ask(location.href, { signal, headers: { "If-None-Match": tag } });
  if (response.status === 304) return "";
  if (response.status >= 500) throw new Error(response.statusText);
  if (!response.ok) return response.text();
  const next = await read(response);
  const latest = /** @type {HTMLElement} */ (next.getElementById("page"));
  guarding(() => keepingDrafts(() => morph(shown, latest)));
  document.title = next.title;
  tag = response.headers.get("ETag") ?? "";
  return "";
}

document.addEventListener("visibilitychange", refresh);
timer = setTimeout(refresh, pace);
