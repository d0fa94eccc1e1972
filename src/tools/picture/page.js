/** @typedef {[id: string, attribute: string, value: string]} Setting */
/** @typedef {{caption: string, cost: string, variables: string, rules: string, settings: Setting[]}} Move */

/**
 * Makes a section's controls step through its film. Gives what each control does, by name.
 * @param {Element} section
 * @param {Move[]} film
 * @param {Document | ShadowRoot} root
 * @returns {Record<string, () => void>}
 */
function stepper(section, film, root) {
  const slider = /** @type {HTMLInputElement} */ (section.querySelector("input"));
  const playButton = /** @type {HTMLElement} */ (section.querySelector('[data-go="play"]'));
  const last = film.length - 1;
  /** For each frame that has been applied, the settings that undo it. @type {Setting[][]} */
  const applied = [];
  let timer = 0;

  /** @param {Setting[]} settings @returns {Setting[]} */
  const apply = (settings) =>
    settings
      .map(([id, attribute, value]) => {
        const element = /** @type {Element} */ (root.getElementById(id));
        const before = element.getAttribute(attribute) ?? value;
        element.setAttribute(attribute, value);
        return /** @type {Setting} */ ([id, attribute, before]);
      })
      .reverse();
  const now = () => applied.length - 1;

  /** @param {number} wanted */
  function show(wanted) {
    const index = Math.max(0, Math.min(last, wanted));
    while (now() < index) applied.push(apply(film[applied.length].settings));
    while (now() > index) apply(applied.pop() ?? []);
    for (const name of /** @type {const} */ (["caption", "cost", "variables", "rules"])) {
      /** @type {Element} */ (section.querySelector(`[data-shows="${name}"]`)).textContent = film[index][name] || "none";
    }
    slider.value = String(index);
    section.classList.toggle("stepping", index > 0);
    section.classList.toggle("unfinished", index < last);
  }

  function pause() {
    clearTimeout(timer);
    timer = 0;
    playButton.textContent = "Play";
  }

  function play() {
    if (now() === last) show(0);
    const interval = Math.max(20, Math.min(350, 20000 / film.length));
    const tick = () => {
      const [began, own] = [performance.now(), timer];
      show(now() + 1);
      if (now() === last || !section.isConnected) return pause();
      // A large frame takes long to draw. The page gets half as long again to answer the user, before the next one.
      const goOn = () => {
        const spent = performance.now() - began;
        if (timer === own) timer = setTimeout(tick, Math.max(interval - spent, spent / 2));
      };
      requestAnimationFrame(() => setTimeout(goOn));
    };
    timer = setTimeout(tick, interval);
    playButton.textContent = "Pause";
  }

  /** @param {number} index */
  function go(index) {
    pause();
    show(index);
  }

  /** @type {Record<string, () => void>} */
  const controls = {
    first: () => go(0),
    back: () => go(now() - 1),
    play: () => (timer ? pause() : play()),
    on: () => go(now() + 1),
    last: () => go(last),
  };
  for (const button of section.querySelectorAll("button")) {
    button.addEventListener("click", controls[button.dataset.go ?? ""]);
  }
  slider.max = String(last);
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  show(0);
  return controls;
}

/** @type {Record<string, string>} */
const KEYS = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "on", End: "last" };

/**
 * Brings the films in a page, or in a part of one, to life.
 * @param {Document | ShadowRoot} root
 */
export function animate(root) {
  /** The keys work the film that was touched last. @type {Record<string, () => void> | undefined} */
  let active;
  for (const section of root.querySelectorAll("section")) {
    const film = section.querySelector("script")?.textContent;
    if (!film) continue;
    const controls = stepper(section, JSON.parse(film), root);
    active ??= controls;
    // A click on the board must bring the keys here.
    section.tabIndex = -1;
    if (section.classList.contains("simulation") && !matchMedia("(prefers-reduced-motion)").matches) controls.play();
    for (const event of ["pointerdown", "focusin"]) section.addEventListener(event, () => (active = controls));
  }
  root.addEventListener("keydown", (event) => {
    const { key, altKey, ctrlKey, metaKey } = /** @type {KeyboardEvent} */ (event);
    const control = active?.[KEYS[key]];
    const pressesButton = key === " " && event.target instanceof HTMLButtonElement;
    if (!control || pressesButton || altKey || ctrlKey || metaKey) return;
    event.preventDefault();
    control();
  });
}
