import { type FunctionComponent, render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { followKeyboard } from "./keyboard.js";
import { Header } from "./parts/header.js";
import { Failure, Waiting } from "./parts/states.js";
import { followHistory, route } from "./state/history.js";
import { followSession, start, state } from "./state/session.js";
import { Browse } from "./views/browse.js";
import { Connect } from "./views/connect.js";
import { Reader } from "./views/reader.js";
import { Recent } from "./views/recent.js";
import { Search } from "./views/search.js";
import { SignIn } from "./views/sign-in.js";
import { Status } from "./views/status.js";

const VIEWS = new Map<string | null, FunctionComponent>([
  ["browse", Browse],
  ["recent", Recent],
  ["status", Status],
  ["connect", Connect],
]);

function App() {
  const now = state.value;
  const { query, visit } = route.value;
  const named = VIEWS.has(query.get("view")) ? query.get("view") : null;
  const name = named ?? (query.has("document") ? "reader" : "search");
  const View = VIEWS.get(name) ?? (name === "reader" ? Reader : Search);
  const retry = (): void => {
    state.value = { is: "starting" };
    start();
  };
  return (
    <>
      <Header key={visit} view={name} />
      {now.is === "signed-in" && <Guarded key={`${visit} ${name}`} View={View} />}
      {now.is === "signed-out" && <SignIn refusal={now.error} />}
      {now.is === "starting" && (
        <main class="column">
          <h1 class="unseen">Knowledge base</h1>
          {now.error ? <Failure error={now.error} retry={retry} /> : <Waiting />}
        </main>
      )}
    </>
  );
}

/** A fault in one view leaves the header, and so signing out, in working order. */
function Guarded({ View }: { View: FunctionComponent }) {
  const [error, retry] = useErrorBoundary(reportError);
  if (!error) return <View />;
  return (
    <main class="column">
      <h1>This view cannot be shown</h1>
      <Failure error={error} retry={retry} />
    </main>
  );
}

followHistory();
followSession();
followKeyboard();
render(<App />, document.getElementById("app") as HTMLElement);

await start();
