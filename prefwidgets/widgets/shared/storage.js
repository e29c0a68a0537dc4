// What the browser keeps over a reload. Where it allows no storage, things last as long as the page.

/** What `remember` was given, or null. */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`prefwidgets ${key}`));
  } catch {
    return null;
  }
}

/** A value of null forgets the key. */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`prefwidgets ${key}`);
    else localStorage.setItem(`prefwidgets ${key}`, JSON.stringify(value));
  } catch {} // it is full or forbidden
}

export const randomHex = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

let token = "";

/** Who is at this page: the same after a reload, unless `anew`. A visitor's files are found by it, so it is kept as plain text. */
export function visitorToken(anew = false) {
  const key = `prefwidgets visitor ${location.pathname}`;
  if (token && !anew) return token;
  token = randomHex();
  try {
    token = (!anew && localStorage.getItem(key)) || token;
    localStorage.setItem(key, token);
  } catch {}
  return token;
}
