// Calls to the service's public routes.

const KEY = "paretoq.key";
const TIMEOUT_MS = 30_000;

// The key lasts as long as the tab, and is never part of an address.
export const key = {
  get: () => sessionStorage.getItem(KEY),
  set: (text) => sessionStorage.setItem(KEY, text),
  forget: () => sessionStorage.removeItem(KEY),
};

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// JSON.parse would round an integer beyond 2^53, so it stays a string, as other exact values are.
const keepDigits = (_, value, context) =>
  typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source) ? context.source : value;

// A header holds bytes, and the service compares those of UTF-8.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

async function call(method, steps, query) {
  // Relative, so that a proxy may serve everything under a prefix.
  const url = `v1/${steps.map(encodeURIComponent).join("/")}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const headers = key.get() ? { Authorization: `Bearer ${asBytes(key.get())}` } : {};
  // Under the page's own no-referrer policy, a browser may send a POST with "Origin: null", which the service refuses.
  const options = { method, headers, cache: "no-store", referrerPolicy: "same-origin" };
  let response, text;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    text = await response.text();
  } catch {
    throw new ApiError(0, "The service cannot be reached");
  }
  if (response.ok) return JSON.parse(text, /\d{16}[,}\]]/.test(text) ? keepDigits : undefined);
  const isProblem = response.headers.get("Content-Type")?.includes("problem+json");
  throw new ApiError(response.status, isProblem ? JSON.parse(text).detail : `The service answered ${response.status}`);
}

export const get = (steps, query) => call("GET", steps, query);
export const post = (steps) => call("POST", steps);
