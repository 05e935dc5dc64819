import { Code } from "../parts/small.js";
import { useArrival, useTitle } from "../state/hooks.js";
import { credential, session } from "../state/session.js";

export function Connect() {
  const { url } = session().mcp;
  const needsToken = credential() === "token";
  const headers = needsToken ? { Authorization: "Bearer YOUR_TOKEN" } : undefined;
  const header = needsToken ? ' --header "Authorization: Bearer YOUR_TOKEN"' : "";
  const json = (value: object): string => JSON.stringify(value, null, 2);
  const snippets = [
    ["Claude Code", "Terminal", `claude mcp add --transport http kb ${url}${header}`],
    ["Cursor", ".cursor/mcp.json", json({ mcpServers: { kb: { url, headers } } })],
    ["VS Code", ".vscode/mcp.json", json({ servers: { kb: { type: "http", url, headers } } })],
    ["Other clients", "Streamable HTTP", url],
  ] as const;
  useTitle("Connect");
  useArrival(true);
  return (
    <main class="column" tabIndex={-1}>
      <h1>Connect an assistant</h1>
      <p class="quiet">
        Any MCP client can use this server, and sees what you see.{" "}
        {needsToken && "Put your own token in place of YOUR_TOKEN."}
        {credential() && !needsToken && "It will ask you to sign in."}
      </p>
      {snippets.map(([client, place, text]) => (
        <section key={client} class="snippet">
          <h2>{client}</h2>
          <Code text={text} language={place} />
        </section>
      ))}
    </main>
  );
}
