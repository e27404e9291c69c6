/** Single keys, while nothing is being typed. `act` returns whether the key was one of its own. */
export function onKey(signal, act) {
  const listener = (event) => {
    const { key, target } = event;
    const isTaken = target.matches(key === "Enter" ? "a, button, select, input" : "select, input:not([type=radio])");
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey || key === "Shift") return;
    // A held key would answer for posts that nobody has read.
    if (!event.repeat && act(key.length === 1 ? key.toLowerCase() : key)) event.preventDefault();
  };
  document.addEventListener("keydown", listener, { signal });
}
