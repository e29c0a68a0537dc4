// A visitor to a page that Voilà serves: who they are, and ending their kernel when they leave.

const KEY = `prefwidgets visitor ${location.pathname}`;

function randomHex() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The same after a reload, unless `anew`. Where the browser allows no storage, it lasts as long as the page. */
export function visitorToken(anew = false) {
  try {
    if (anew || !localStorage.getItem(KEY)) localStorage.setItem(KEY, randomHex());
    return localStorage.getItem(KEY);
  } catch {
    return randomHex();
  }
}

/**
 * Voilà's page asks for its kernel to end on "beforeunload", and proves that it is the page by
 * repeating the _xsrf cookie. But Voilà 0.5 never sets that cookie, and phones skip that event.
 */
export function endKernelOnLeaving() {
  if (!JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}").kernelId) return;
  if (!/\b_xsrf=/.test(document.cookie)) document.cookie = `_xsrf=${randomHex()}; path=/; SameSite=Strict`;
  const asked = new AbortController();
  addEventListener("beforeunload", () => asked.abort());
  addEventListener("pagehide", () => dispatchEvent(new Event("beforeunload")), { signal: asked.signal });
}
