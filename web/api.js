const TOKEN = "kb-token";

export class SignInNeeded extends Error {}

/** Kept for this tab only, and sent in a header, so no other site can make use of it. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (value) => sessionStorage.setItem(TOKEN, value),
  clear: () => sessionStorage.removeItem(TOKEN),
};

export async function api(path, body) {
  const headers = { "content-type": "application/json" };
  if (token.get()) headers.authorization = `Bearer ${token.get()}`;
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { headers, ...post }).catch(() => {
    throw new Error("The server cannot be reached. Try again.");
  });
  const reply = await response.json().catch(() => {
    throw new Error(`The server answered ${response.status}. Try again.`);
  });
  if (response.status === 401) throw new SignInNeeded(reply.error_description ?? reply.error);
  if (!response.ok) throw new Error(reply.error);
  return reply;
}
