import { api, SignInNeeded, token } from "./api.js";
import { connectView } from "./connect.js";
import { el, failure } from "./dom.js";
import { readerView } from "./reader.js";
import { forgetResult, searchView } from "./search.js";
import { finishSignIn, signInView } from "./sign-in.js";
import { statusView } from "./status.js";

const VIEWS = new Map([
  ["status", statusView],
  ["connect", connectView],
]);

const nav = document.querySelector("nav");
const signOut = document.querySelector("#sign-out");
let status;

/** All that the page shows follows from its address, so every view can be shared. */
async function render() {
  const query = new URLSearchParams(location.search);
  const name = VIEWS.has(query.get("view")) ? query.get("view") : "search";
  const view = VIEWS.get(name) ?? (query.has("document") ? readerView : searchView);
  const focused = document.activeElement?.id;
  // A new element each time, so that a slow answer to an old view lands nowhere.
  const main = el("main");
  document.querySelector("main").replaceWith(main);
  document.title = "Knowledge base";
  try {
    status ??= await api("status");
    nav.hidden = false;
    signOut.hidden = !token.get();
    signOut.title = status.user ?? "";
    for (const link of nav.querySelectorAll("a")) {
      link.ariaCurrent = link.dataset.view === name ? "page" : null;
    }
    const shown = view({ main, query, status, go });
    if (focused) document.getElementById(focused)?.focus();
    await shown;
  } catch (error) {
    main.querySelector(".waiting")?.remove();
    if (error instanceof SignInNeeded) await askToSignIn(main, token.get() && error);
    else main.append(failure(error));
  }
}

function askToSignIn(main, refusal) {
  token.clear();
  forgetResult();
  status = undefined;
  nav.hidden = true;
  return signInView(main, refusal, render);
}

function go(address) {
  history.pushState(null, "", address);
  scrollTo(0, 0);
  render();
}

addEventListener("popstate", render);
signOut.addEventListener("click", () => askToSignIn(document.querySelector("main")));

addEventListener("click", (event) => {
  const link = event.target.closest("a:not([target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.href);
});

addEventListener("keydown", (event) => {
  const box = document.querySelector("#question");
  if (event.key === "Escape") document.querySelector("#back")?.click();
  if (event.key === "/" && box && event.target !== box) {
    event.preventDefault();
    box.select();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [box, ...document.querySelectorAll(".passage h3 a")];
  const next = step && stops.includes(event.target) && stops[stops.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
});

await finishSignIn().then(render, (error) => askToSignIn(document.querySelector("main"), error));
