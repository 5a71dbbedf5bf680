// How values read.

import { h } from "./dom.js";

export const SEVERITIES = {
  error: ["Error", "Errors"],
  warning: ["Warning", "Warnings"],
  opportunity: ["Opportunity", "Opportunities"],
  info: ["Note", "Notes"],
};
const CODED = new Set(["indexability", "indexability_reason", "redirect_type"]);
const NOT_AMOUNTS = new Set(["robots_line_number", "page_number"]);
const STATUS_CODES = new Set(["status_code", "final_status_code"]);
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const SMALL_NUMBERS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function number(value) {
  return (Math.abs(value) < 1 ? SMALL_NUMBERS : NUMBERS).format(value);
}

export function count(value, noun, plural = `${noun}s`) {
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function duration(seconds) {
  const two = (value) => String(Math.floor(value)).padStart(2, "0");
  const hours = Math.floor(seconds / 3600);
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  return `${hours ? `${hours}:${two((seconds / 60) % 60)}` : Math.floor(seconds / 60)}:${two(seconds % 60)}`;
}

export function moment(iso) {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function isWebAddress(text) {
  return typeof text === "string" && /^https?:\/\/\S+$/.test(text);
}

/** The site's own origin would fill half of every cell. */
export function shortened(address, origin) {
  const isOwn = origin && address.startsWith(`${origin}/`);
  return readable(isOwn ? address.slice(origin.length) : address);
}

/** A sentence with the site's addresses as paths. */
export function withPaths(text, origin) {
  return readable(origin ? text.replaceAll(`${origin}/`, "/") : text);
}

/** Addresses in the letters of their own script. Invisible characters could disguise one. */
export function readable(text) {
  return text.replace(/(?:%[89a-f][0-9a-f])+/gi, (escaped) => {
    try {
      const letters = decodeURIComponent(escaped);
      return /[\p{C}\p{Z}]/u.test(letters) ? escaped : letters;
    } catch {
      return escaped;
    }
  });
}

export function severityBadge(severity) {
  return h(`span.badge.${severity}`, SEVERITIES[severity][0]);
}

export function statusBadge(code) {
  const tone = code < 300 ? "ok" : code < 400 ? "opportunity" : "error";
  return h(`span.badge.${tone}`, String(code));
}

export function notMeasured() {
  return h("span.unmeasured", "not measured");
}

/** A column's value, as text or an element. */
export function shown(key, value, origin) {
  if (value === null || value === undefined) return "";
  if (STATUS_CODES.has(key)) return statusBadge(value);
  if (Array.isArray(value)) return value.map((item) => shown(key, item, origin)).join(", ");
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return NOT_AMOUNTS.has(key) ? String(value) : number(value);
  if (CODED.has(key)) return capitalised(value.replace("non_", "non-").replaceAll("_", " "));
  return isWebAddress(value) ? shortened(value, origin) : value;
}
