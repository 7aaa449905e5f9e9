// A figure that is not known is a dash, never a zero.
const dash = "–";
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const int = (n) => Math.round(n).toLocaleString("en");
export const short = (n) => compact.format(n);
export const rate = (n) => (n > 0 && n < 100 ? n.toFixed(1) : int(n));
export const percent = (p) => `${p === 100 ? 100 : p.toFixed(2)} %`;
export const height = (h) => (h > 0 ? int(h) : dash);
export const heights = (from, to) => (to > 0 ? (from === to ? int(to) : `${int(from)} – ${int(to)}`) : dash);
export const millis = (ms) => (ms > 0 ? `${ms < 10 ? ms.toFixed(1) : int(ms)} ms` : dash);
export const count = (n, noun) => `${int(n)} ${noun}${n === 1 ? "" : "s"}`;
export const minute = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");
export const day = (time) => minute(time).slice(0, 10);
export const secondsBetween = (from, to) => Math.max(0, (new Date(to) - new Date(from)) / 1000);

export function bytes(n) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), units.length - 1);
  return `${(n / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172800) return `${(seconds / 3600).toFixed(1)} h`;
  return `${int(seconds / 86400)} days`;
}
