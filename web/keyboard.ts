/** `/` goes to the search box, the arrows move between passages, and Escape leaves the reader. */
export function followKeyboard(): void {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const target = event.target as HTMLElement;
    const box = document.querySelector<HTMLInputElement>("#question");
    const isTyping = target.matches("input:not([type=checkbox]), select");

    if (event.key === "Escape" && !isTyping) document.getElementById("back")?.click();
    if (event.key === "/" && box && !isTyping) {
      event.preventDefault();
      box.focus();
      box.select();
    }

    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [box, ...document.querySelectorAll<HTMLElement>(".passage h3 a")];
    const next = step && stops.includes(target) && stops[stops.indexOf(target) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}
