// Calls to the JSON API.

export function withQuery(path, values = {}) {
  const given = Object.entries(values).filter(
    ([, value]) => ![null, undefined, ""].includes(value),
  );
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export async function get(path, values, signal) {
  return (await send(withQuery(path, values), { signal })).json();
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** Not a plain link, which would leave the dashboard for an error and show no progress. */
export async function download(path, values) {
  const response = await send(withQuery(path, values));
  save(
    await response.blob(),
    response.headers.get("Content-Disposition").match(/filename="(.+)"/)[1],
  );
}

export function save(blob, name) {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function send(address, options) {
  let response;
  try {
    response = await fetch(`/api${address}`, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("The dashboard's server does not answer. Run superspider again in a terminal.");
  }
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `The server answered ${response.status}. Its terminal says why.`);
}
