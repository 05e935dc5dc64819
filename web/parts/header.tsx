import { credential, signOut, state } from "../state/session.js";
import { SearchBox } from "./search-box.js";

const LINKS = ["Search", "Browse", "Recent", "Status", "Connect"];

export function Header({ view }: { view: string }) {
  const now = state.value;
  return (
    <header class="top">
      {now.is === "signed-in" && (
        <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
          Skip to the content
        </button>
      )}
      <a class="brand" href="./">
        <img src="assets/icon.svg" alt="" width="26" height="26" />
        <span>Knowledge base</span>
      </a>
      {now.is === "signed-in" && (
        <>
          <nav aria-label="Views">
            {LINKS.map((label) => {
              const name = label.toLowerCase();
              const href = name === "search" ? "./" : `?view=${name}`;
              return (
                <a key={name} href={href} aria-current={name === view ? "page" : undefined}>
                  {label}
                </a>
              );
            })}
          </nav>
          {view !== "search" && <SearchBox isCompact />}
          <div class="account">
            {now.session.user && (
              <span title={`Signed in as ${now.session.user}`}>{now.session.user}</span>
            )}
            {credential() && (
              <button type="button" id="sign-out" onClick={signOut}>
                Sign out
              </button>
            )}
          </div>
        </>
      )}
    </header>
  );
}
