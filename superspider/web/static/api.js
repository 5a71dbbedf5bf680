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

function posting(body, signal) {
  const headers = { "Content-Type": "application/json" };
  return { method: "POST", headers, body: JSON.stringify(body), signal };
}

export async function post(path, body = {}, signal = undefined) {
  return (await send(path, posting(body, signal))).json();
}

export async function postForm(path, form) {
  return (await send(path, { method: "POST", body: form })).json();
}

const MAX_UPLOAD = 200 * 1024 * 1024;

/** A file that the user chose, as the API takes it. */
export function encoded(file) {
  if (file.size > MAX_UPLOAD) throw new Error(`${file.name} is over the limit of 200 MB.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, content: reader.result.split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** Not a plain link, which would leave the dashboard for an error and show no progress. */
export async function download(path, values, body) {
  const response = await send(withQuery(path, values), body && posting(body));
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
  const message = body.message ?? `The server answered ${response.status}. Its terminal says why.`;
  throw Object.assign(new Error(message), { field: body.field, forTerminal: body.error });
}
