import { token } from "./api.js";
import { el } from "./dom.js";

export async function connectView({ main, status }) {
  const { url, oidc } = status.mcp;
  const needsToken = token.get() && !oidc;
  const headers = needsToken ? { Authorization: "Bearer YOUR_TOKEN" } : undefined;
  const header = needsToken ? ' --header "Authorization: Bearer YOUR_TOKEN"' : "";
  const json = (value) => JSON.stringify(value, null, 2);
  const advice = needsToken ? " Put your own token in place of YOUR_TOKEN." : "";
  main.append(
    el("h1", {}, "Connect an assistant"),
    el(
      "p",
      { class: "quiet" },
      `Any MCP client can use this server, and sees what you see.${advice}`,
    ),
    snippet("Claude Code", `claude mcp add --transport http kb ${url}${header}`),
    snippet("Cursor: .cursor/mcp.json", json({ mcpServers: { kb: { url, headers } } })),
    snippet("VS Code: .vscode/mcp.json", json({ servers: { kb: { type: "http", url, headers } } })),
    snippet("Other clients: Streamable HTTP at", url),
  );
}

function snippet(title, text) {
  const code = el("pre", { tabindex: 0 }, el("code", {}, text));
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    // Browsers give no clipboard to a page on plain HTTP.
    await navigator.clipboard?.writeText(text);
    target.textContent = navigator.clipboard ? "Copied" : "Selected";
  };
  const heading = el("h2", {}, title, el("button", { type: "button", onclick: copy }, "Copy"));
  return el("section", { class: "card snippet" }, heading, code);
}
