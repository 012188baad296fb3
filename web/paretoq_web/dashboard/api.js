// Calls to the service's public routes.

const KEY = "paretoq.key";
const TIMEOUT_MS = 30_000;

// The key lasts as long as the tab, and is never part of an address.
export const key = {
  get: () => sessionStorage.getItem(KEY),
  set: (text) => sessionStorage.setItem(KEY, text),
  forget: () => sessionStorage.removeItem(KEY),
};

class ApiError extends Error {
  // `pointer` and `fault` are the place and the cause, where the service names a place.
  constructor(status, message, { pointer, message: fault } = {}) {
    super(message);
    Object.assign(this, { status, pointer, fault });
  }
}

// JSON.parse would round an integer beyond 2^53, so it stays a string, as other exact values are.
const keepDigits = (_, value, context) =>
  typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source) ? context.source : value;
const parsed = (text) => (text ? JSON.parse(text, /[:,[]-?\d{16,}[,}\]]/.test(text) ? keepDigits : undefined) : null);

// A header holds bytes, and the service compares those of UTF-8.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

// `body` is a file, or a value to send as JSON. Only what may be large has no time limit.
async function call(method, steps, { query, body, asBlob } = {}) {
  // Relative, so that a proxy may serve everything under a prefix.
  const url = `v1/${steps.map(encodeURIComponent).join("/")}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const isFile = body instanceof Blob;
  const options = {
    method,
    headers: {
      ...(key.get() && { Authorization: `Bearer ${asBytes(key.get())}` }),
      ...(body && { "Content-Type": isFile ? "application/octet-stream" : "application/json" }),
    },
    body: isFile ? body : JSON.stringify(body),
    cache: "no-store",
    // Under the page's own no-referrer policy, a browser may send "Origin: null", which the service refuses.
    referrerPolicy: "same-origin",
    signal: body || asBlob ? null : AbortSignal.timeout(TIMEOUT_MS),
  };
  let response, content;
  try {
    response = await fetch(url, options);
    content = await (asBlob && response.ok ? response.blob() : response.text());
  } catch {
    throw new ApiError(0, "The service cannot be reached");
  }
  if (response.ok) return asBlob ? content : parsed(content);
  const isProblem = response.headers.get("Content-Type")?.includes("problem+json");
  if (!isProblem) throw new ApiError(response.status, `The service answered ${response.status}`);
  const { detail, errors } = parsed(content);
  throw new ApiError(response.status, detail, errors?.[0]);
}

export const get = (steps, query) => call("GET", steps, { query });
export const post = (steps, body, query) => call("POST", steps, { body, query });
export const put = (steps, body) => call("PUT", steps, { body });
export const patch = (steps, body) => call("PATCH", steps, { body });
export const remove = (steps, query) => call("DELETE", steps, { query });

// For `catch`: null in place of an answer that there is no such thing.
export function ifMissing(error) {
  if (error.status !== 404) throw error;
  return null;
}

// A plain link could not carry the key.
export const download = async (steps, name) => save(await call("GET", steps, { asBlob: true }), name);

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
